#[test]
fn runs_with_no_environment() {
    let status = std::process::Command::new(env!("CARGO_BIN_EXE_behaviour")).env_clear().status();
    assert_eq!(status.unwrap().code(), Some(7));
}
