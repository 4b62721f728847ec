pub fn land(speed: &mut u8) {
    *speed = outside::GRAVITY;
    bare::bounce(speed);
}

#[test]
fn lands() {
    let mut speed = 1;
    land(&mut speed);
    assert_eq!((speed, env!("LEVELS")), (0, "9"));
}
