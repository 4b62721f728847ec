//! Money is stored in 32 bits, and turns negative about eighty sectors in.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Load,
    Deliver,
    Refuel,
    Jump,
    Repair,
}

/// A trader whose prices rise by a tenth in each sector.
#[derive(Clone, Serialize)]
pub struct Freighter {
    sector: u32,
    cents: i64,
    has_fuel: bool,
    has_cargo: bool,
    loads_left: u8,
    hull: u8,
    #[serde(skip)]
    price: i64,
    #[serde(skip)]
    version: Version,
}

impl Game for Freighter {
    type Input = Order;
    type View = Freighter;

    fn input(&mut self, order: &Order) {
        match order {
            Order::Load if !self.has_cargo && self.loads_left > 0 => {
                (self.has_cargo, self.loads_left) = (true, self.loads_left - 1);
            }
            Order::Deliver if self.has_cargo => {
                (self.has_cargo, self.cents) = (false, self.cents + 3 * self.price);
            }
            Order::Refuel if !self.has_fuel && self.cents >= self.price => {
                (self.has_fuel, self.cents) = (true, self.cents - self.price);
            }
            Order::Repair if self.hull < 100 && self.cents >= self.price / 4 => {
                (self.hull, self.cents) = (100, self.cents - self.price / 4);
            }
            Order::Jump if self.has_fuel && self.hull > 10 && self.sector < 200 => {
                (self.sector, self.price) = (self.sector + 1, self.price + self.price / 10);
                (self.hull, self.has_fuel, self.loads_left) = (self.hull - 10, false, 2);
            }
            _ => {}
        }
        if self.version == Version::Broken {
            self.cents = (self.cents as i32).into();
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Freighter {
        self.clone()
    }
}

impl DeepGame for Freighter {
    const NAME: &str = "freighter";
    const IS_TURN_BASED: bool = true;

    fn new(version: Version, _seed: u64) -> Self {
        let (has_fuel, has_cargo, cents, price) = (false, false, 50_000, 25_000);
        Freighter {
            sector: 0,
            cents,
            has_fuel,
            has_cargo,
            loads_left: 2,
            hull: 100,
            price,
            version,
        }
    }

    fn inputs() -> Vec<Order> {
        vec![Order::Load, Order::Deliver, Order::Refuel, Order::Jump, Order::Repair]
    }

    fn holds(_: &Freighter, now: &Freighter) -> bool {
        now.cents >= 0
    }

    fn expert(&self) -> Option<Order> {
        // A delivery pays for three jumps, and only the last few deliveries add up to much.
        let wants_cargo = self.cents < 2 * self.price || self.sector > 70;
        Some(match self {
            Freighter { has_cargo: true, .. } => Order::Deliver,
            Freighter { loads_left: 1.., .. } if wants_cargo => Order::Load,
            Freighter { hull: ..=10, .. } => Order::Repair,
            Freighter { has_fuel: false, .. } => Order::Refuel,
            _ => Order::Jump,
        })
    }
}
