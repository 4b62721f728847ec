pub fn damage(power: i32, scale: i32) -> i32 {
    power * scale
}

pub fn twice(mut health: i32, hit: i32) -> i32 {
    health -= hit;
    health -= hit;
    health
}

pub fn label(kind: Option<i32>) -> String {
    match kind {
        Some(level) if level > 3 && level != 9 => format!("boss, level {}", level % 7),
        _ => String::new(),
    }
}

pub fn total(scores: &[i32]) -> i32 {
    let bonus = scores.iter().map(|score| score / 10).sum::<i32>();
    bonus
}

#[test]
fn runs() {}
