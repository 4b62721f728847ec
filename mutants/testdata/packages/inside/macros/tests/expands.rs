#[test]
fn gives_three() {
    assert_eq!(macros::lives!(), 3);
}
