use std::cell::RefCell;

pub fn damage(base: i32, armour: i32, crit: i32, log: &mut Vec<(&str, i32)>) {
    log.push(("é🗡", base - armour + crit));
}

pub fn is_full(count: u8, size: usize) -> bool {
    count as usize > size
}

pub fn equip(slot: &mut Option<u8>) {
    if let Some(level) = slot
        && *level == 0
    {
        *level = 1;
    }
}

fn spill_if_odd(amount: u8, tank: &RefCell<u8>) {
    if amount.trailing_ones().is_power_of_two() {
        tank.borrow_mut().clone_from(&amount);
    }
}

/// The guard lives through the call, so the mutant that makes the amount odd panics.
pub fn refill(tank: &RefCell<u8>) {
    spill_if_odd(*tank.borrow() << 1, tank);
}

pub fn platform_bonus(bonus: &mut u8) {
    #[cfg(any())]
    bonus.clone_from(&(4 >> 1));
    bonus.clone_from(&1);
}

#[test]
fn behaves() {
    let (mut log, mut slot, mut bonus) = (Vec::new(), Some(0), 0);
    damage(10, 2, 2, &mut log);
    equip(&mut slot);
    refill(&RefCell::new(2));
    platform_bonus(&mut bonus);
    assert_eq!((log[0].1, slot, bonus), (10, Some(1), 1));
    assert!(is_full(3, 2));
}
