//! What a shell expects of any program.

use super::*;

fn program(arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.arg("playproof").args(arguments).env_remove("NO_COLOR");
    command
}

#[test]
fn the_version_goes_to_stdout() {
    let ran = Ran::of(&mut program(&["--version"])).exits(0);
    assert_eq!(ran.stdout, format!("cargo-playproof {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    for arguments in [&["--help"][..], &["completions", "zsh"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Ran::of(program(arguments).stdout(writer)).exits(0).stderr, "");
    }
}

#[test]
fn no_color_switches_colour_off() {
    let mut help = program(&["--help"]);
    assert!(Ran::of(help.env("CLICOLOR_FORCE", "1")).stdout.contains('\x1b'));
    assert!(!Ran::of(help.env("NO_COLOR", "1")).stdout.contains('\x1b'));
}

#[test]
fn every_shell_has_completions() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        Ran::of(&mut program(&["completions", shell])).exits(0).says("check-matrix");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_the_subcommand_and_leaves_the_rest_to_cargo() {
    let session = r#"
        _cargo() { COMPREPLY=(from-cargo); }
        complete -F _cargo cargo
        for twice in 1 2; do source <("$0" completions bash); done
        tab() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            [[ $(complete -p "$1") =~ -F\ ([^ ]+) ]]
            "${BASH_REMATCH[1]}" "$1" "${@: -1}" "${@: -2:1}"
            echo "${COMPREPLY[*]}"
        }
        tab cargo playproof rep
        tab cargo playproof audit --sin
        tab cargo-playproof init --g
        tab cargo bui
    "#;
    let ran = Ran::of(Command::new("bash").args(["-c", session, PROGRAM])).exits(0);
    assert_eq!(ran.stdout, "report\n--since\n--git\nfrom-cargo\n", "{}", ran.stderr);
}
