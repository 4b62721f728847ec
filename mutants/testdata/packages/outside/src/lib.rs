pub const GRAVITY: u8 = 8;
