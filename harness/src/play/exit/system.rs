//! How each system lets code run as the process ends, and override its exit code.

use std::fs::File;
use std::io::{self, Write};

cfg_select! {
    unix => {
        use std::ffi::c_int;
        use std::os::fd::AsFd;

        unsafe extern "C" {
            safe fn atexit(hook: extern "C" fn()) -> c_int;
            safe fn _exit(code: c_int) -> !;
        }

        pub(super) fn call_at_exit() {
            extern "C" fn hook() {
                super::at_exit();
            }
            assert_eq!(atexit(hook), 0, "the system should let a test watch for an exit");
        }

        fn standard_error() -> io::Result<File> {
            io::stderr().as_fd().try_clone_to_owned().map(File::from)
        }

        fn end(code: u8) {
            _exit(code.into())
        }
    }
    windows => {
        use std::ffi::c_void;
        use std::os::windows::io::AsHandle;
        use std::sync::LazyLock;

        const DLL_PROCESS_DETACH: u32 = 0;
        const DLL_PROCESS_ATTACH: u32 = 1;
        const DLL_THREAD_ATTACH: u32 = 2;

        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentProcess() -> *mut c_void;
            fn TerminateProcess(process: *mut c_void, code: u32) -> i32;
            safe fn FlsAlloc(destructor: extern "system" fn(*const c_void)) -> u32;
            fn FlsSetValue(slot: u32, value: *const c_void) -> i32;
        }

        #[link(name = "ntdll")]
        unsafe extern "system" {
            safe fn RtlDllShutdownInProgress() -> u8;
        }

        unsafe extern "C" {
            /// The C runtime's table of thread-local storage, which lists the callbacks.
            static _tls_used: u8;
        }

        /// `process::exit` is `ExitProcess` here, which skips `atexit`. The loader does still call
        /// the program's thread-local storage callbacks, which the linker gathers from `.CRT$XL*`.
        #[used]
        #[unsafe(link_section = ".CRT$XLB")]
        static HOOK: extern "system" fn(*mut c_void, u32, *mut c_void) = hook;

        extern "system" fn hook(_module: *mut c_void, reason: u32, _reserved: *mut c_void) {
            // Wine tells a program of no detach. Like Windows, it does destroy the fiber-local
            // values of the thread that exits, so each thread is given one.
            static SLOT: LazyLock<u32> = LazyLock::new(|| FlsAlloc(at_end_of_thread));
            match reason {
                DLL_PROCESS_DETACH => super::at_exit(),
                DLL_PROCESS_ATTACH | DLL_THREAD_ATTACH => {
                    // SAFETY: the slot is ours, and its value is never read.
                    unsafe { FlsSetValue(*SLOT, std::ptr::dangling()) };
                }
                _ => {}
            }
        }

        extern "system" fn at_end_of_thread(_value: *const c_void) {
            if RtlDllShutdownInProgress() != 0 {
                super::at_exit();
            }
        }

        pub(super) fn call_at_exit() {
            // The linker leaves out what nothing refers to.
            std::hint::black_box((&raw const HOOK, &raw const _tls_used));
        }

        fn standard_error() -> io::Result<File> {
            io::stderr().as_handle().try_clone_to_owned().map(File::from)
        }

        fn end(code: u8) {
            // SAFETY: the handle is this process's own, which is always valid.
            unsafe { TerminateProcess(GetCurrentProcess(), code.into()) };
        }
    }
    _ => {
        pub(super) fn call_at_exit() {
            _ = super::at_exit;
        }

        fn standard_error() -> io::Result<File> {
            Err(io::ErrorKind::Unsupported.into())
        }

        fn end(_code: u8) {}
    }
}

/// Prints `text` and ends the process. `eprint!` would not do: libtest captures it, and another
/// thread may hold its lock.
pub(super) fn end_now(text: &str, code: u8) {
    _ = standard_error().and_then(|mut file| file.write_all(text.as_bytes()));
    end(code);
}
