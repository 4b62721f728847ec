//! An item is duplicated when a full vault refuses a stack of ore.

use playproof::{Dice, Game};
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

const BAG_SLOTS: usize = 6;
const VAULT_SLOTS: usize = 12;
const RENT: u32 = 30;

/// Of the eight kinds of item, the first few stack.
const STACKING_KINDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Site {
    Mine,
    Market,
    Bank,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Go(Site),
    Dig,
    Rent,
    Sell(usize),
    Deposit(usize),
    Withdraw(usize),
}

/// A kind of item, and how many of it.
type Stack = (usize, u32);

/// A miner who can rent a vault.
#[derive(Clone, Serialize)]
pub struct Vault {
    site: Site,
    coins: u32,
    is_rented: bool,
    bag: Vec<Stack>,
    vault: Vec<Stack>,
    #[serde(skip)]
    pending: Vec<Stack>,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    version: Version,
}

impl Vault {
    fn carry(&mut self, (kind, count): Stack) -> bool {
        let has_room = self.bag.len() < BAG_SLOTS;
        match self.bag.iter_mut().find(|stack| stack.0 == kind && kind < STACKING_KINDS) {
            Some(stack) => stack.1 += count,
            None if has_room => self.bag.push((kind, count)),
            None => return false,
        }
        true
    }

    fn items(&self) -> u32 {
        self.bag.iter().chain(&self.vault).map(|stack| stack.1).sum()
    }
}

impl Game for Vault {
    type Input = Act;
    type View = Vault;

    fn input(&mut self, act: &Act) {
        match (*act, self.site) {
            (Act::Go(site), _) => {
                self.site = site;
                self.vault.extend(self.pending.extract_if(.., |_| site == Site::Bank));
            }
            (Act::Dig, Site::Mine) => {
                let kind = self.dice.below(8);
                self.carry((kind, 1));
            }
            (Act::Sell(slot), Site::Market) if slot < self.bag.len() => {
                self.coins += 10 * self.bag.remove(slot).1;
            }
            (Act::Rent, Site::Bank) if !self.is_rented && self.coins >= RENT => {
                (self.coins, self.is_rented) = (self.coins - RENT, true);
            }
            (Act::Deposit(slot), Site::Bank) if self.is_rented && slot < self.bag.len() => {
                if self.vault.len() < VAULT_SLOTS {
                    self.vault.push(self.bag.remove(slot));
                } else if self.version == Version::Broken && self.bag[slot].1 > 1 {
                    self.pending.push(self.bag[slot]);
                }
            }
            (Act::Withdraw(slot), Site::Bank)
                if slot < self.vault.len() && self.carry(self.vault[slot]) =>
            {
                self.vault.remove(slot);
            }
            _ => {}
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Vault {
        self.clone()
    }
}

impl DeepGame for Vault {
    const NAME: &str = "vault";
    const IS_TURN_BASED: bool = true;

    fn new(version: Version, seed: u64) -> Self {
        let (bag, vault, pending, dice) = (vec![], vec![], vec![], Dice::new(seed));
        Vault { site: Site::Mine, coins: 0, is_rented: false, bag, vault, pending, dice, version }
    }

    fn inputs() -> Vec<Act> {
        let errands = [Site::Mine, Site::Market, Site::Bank].map(Act::Go).into_iter();
        let trades = (0..BAG_SLOTS).flat_map(|slot| [Act::Sell(slot), Act::Deposit(slot)]);
        let all = errands.chain([Act::Dig, Act::Rent]).chain(trades);
        all.chain((0..VAULT_SLOTS).map(Act::Withdraw)).collect()
    }

    fn holds(was: &Vault, now: &Vault) -> bool {
        now.items() <= was.items() || (was.site, now.site) == (Site::Mine, Site::Mine)
    }

    fn expert(&self) -> Option<Act> {
        let can_pay = self.is_rented || self.coins >= RENT;
        let stack = self.bag.iter().position(|stack| stack.1 > 1);
        let is_full = self.vault.len() == VAULT_SLOTS;
        Some(match self.site {
            _ if !self.pending.is_empty() => Act::Go(Site::Bank),
            Site::Mine if !can_pay && self.items() >= 3 => Act::Go(Site::Market),
            Site::Mine if is_full && stack.is_some() => Act::Go(Site::Bank),
            Site::Mine if !is_full && self.bag.len() == BAG_SLOTS => Act::Go(Site::Bank),
            Site::Mine => Act::Dig,
            Site::Market if !can_pay => Act::Sell(0),
            Site::Bank if !self.is_rented => Act::Rent,
            Site::Bank if is_full && let Some(slot) = stack => Act::Deposit(slot),
            Site::Bank if !is_full && !self.bag.is_empty() => Act::Deposit(0),
            _ => Act::Go(Site::Mine),
        })
    }
}
