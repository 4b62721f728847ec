//! Reads a view as a few numbers, quickly enough to do so at every step.
//!
//! A long list, a map or a long text is not entered. It gives its length, and on request the total
//! of its contents. So a whole board costs no more than a flag.

use serde::ser::{self, Serialize, Serializer};
use serde_json::Error;

use super::Fingerprint;
use super::walk::{Name, Shape, is_hash_set, methods, walk};

/// The longest list, tuple and text that are read part by part.
const LIST_ITEMS_MAX: usize = 4;
const TUPLE_ITEMS_MAX: usize = 8;
const TEXT_BYTES_MAX: usize = 32;

/// One number of a view.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub place: Address,
    pub kind: Kind,
    pub value: f64,
}

/// Where a number is in the view.
#[derive(Clone, Copy, Default)]
pub(crate) struct Address {
    /// A hash of the way there.
    pub path: u64,
    /// The outermost field that holds it. It is empty if the view is not a struct.
    pub field: Name,
    pub is_in_list: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Whole,
    Float,
    /// A flag, a variant or a short text. Its values have no order.
    Choice,
    /// The sum of the whole numbers, flags and letters in a list, a map or a long text.
    Total,
}

/// The numbers of one view. It is reused, so that reading allocates nothing.
#[derive(Default)]
pub(crate) struct Outline {
    pub leaves: Vec<Leaf>,
    /// How many values went into the totals.
    pub summed: usize,
    has_totals: bool,
}

impl Outline {
    /// A view that cannot be serialised gives the numbers before the error.
    pub fn read(&mut self, view: &impl Serialize, has_totals: bool) {
        self.leaves.clear();
        (self.summed, self.has_totals) = (0, has_totals);
        _ = view.serialize(Reader { outline: self, place: Address::default() });
    }
}

impl Address {
    #[inline(always)]
    fn child(mut self, index: u64) -> Address {
        self.path = (self.path.rotate_left(26) ^ (index + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self
    }
}

struct Reader<'a> {
    outline: &'a mut Outline,
    place: Address,
}

/// A compound value whose parts are being read.
struct Parts<'a> {
    reader: Reader<'a>,
    count: u64,
    reads_each: bool,
    /// A list or a map also gives its length and its total.
    is_collection: bool,
    total: Total,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn add(&mut self, place: Address, kind: Kind, value: f64) -> Result<(), Error> {
        self.outline.leaves.push(Leaf { place, kind, value });
        Ok(())
    }

    #[inline(always)]
    fn leaf(mut self, kind: Kind, value: f64) -> Result<(), Error> {
        self.add(self.place, kind, value)
    }

    /// Notes the variant, and moves on to its contents.
    #[inline(always)]
    fn variant(mut self, index: u32) -> Self {
        _ = self.add(self.place, Kind::Choice, index as f64);
        self.place = self.place.child(index as u64);
        self
    }

    #[inline(always)]
    fn parts(self, reads_each: bool, is_collection: bool) -> Result<Parts<'a>, Error> {
        Ok(Parts { reader: self, count: 0, reads_each, is_collection, total: Total(0, 0) })
    }

    #[inline(always)]
    fn wants_total(&self) -> bool {
        self.outline.has_totals && !self.place.is_in_list
    }

    #[inline(always)]
    fn collection(mut self, length: u64, Total(sum, count): Total) -> Result<(), Error> {
        if self.wants_total() {
            self.outline.summed += count;
            _ = self.add(self.place.child(u64::MAX - 1), Kind::Total, sum as f64);
        }
        self.leaf(Kind::Whole, length as f64)
    }

    fn text(self, text: &str) -> Result<(), Error> {
        if text.len() <= TEXT_BYTES_MAX {
            return self.leaf(Kind::Choice, (Fingerprint::text(text).0 >> 16) as f64);
        }
        let sum = if self.wants_total() { Total::text(text).0 } else { 0 };
        self.collection(text.len() as u64, Total(sum, text.len()))
    }
}

macro_rules! numbers {
    ($kind:ident: $($name:ident $type:ty),*) => {
        methods! { self: $($name(number: $type) -> () = self.leaf(Kind::$kind, number as f64);)* }
    };
}

impl<'a> Serializer for Reader<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    numbers!(Whole: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    numbers!(Whole: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    numbers!(Whole: serialize_i128 i128, serialize_u128 u128);
    numbers!(Float: serialize_f32 f32, serialize_f64 f64);

    methods! { self:
        serialize_bool(flag: bool) -> () = self.leaf(Kind::Choice, flag as u8 as f64);
        serialize_char(letter: char) -> () = self.leaf(Kind::Choice, letter as u32 as f64);
        serialize_str(text: &str) -> () = self.text(text);
        serialize_bytes(bytes: &[u8]) -> () = self.collect_seq(bytes);
        serialize_none() -> () = self.leaf(Kind::Choice, 0.0);
        serialize_some<T>(value: &T) -> () = value.serialize(self.variant(1));
        serialize_unit() -> () = Ok(());
        serialize_unit_struct(_: Name) -> () = Ok(());
        serialize_unit_variant(_: Name, index: u32, _: Name) -> () =
            self.leaf(Kind::Choice, index as f64);
        serialize_newtype_struct<T>(_: Name, value: &T) -> () = value.serialize(self);
        serialize_newtype_variant<T>(_: Name, index: u32, _: Name, value: &T) -> () =
            value.serialize(self.variant(index));
        serialize_seq(length: Option<usize>) -> Parts<'a> =
            self.parts(matches!(length, Some(..=LIST_ITEMS_MAX)), true);
        serialize_tuple(length: usize) -> Parts<'a> =
            self.parts(length <= TUPLE_ITEMS_MAX, length > TUPLE_ITEMS_MAX);
        serialize_tuple_struct(_: Name, _: usize) -> Parts<'a> = self.parts(true, false);
        serialize_tuple_variant(_: Name, index: u32, _: Name, _: usize) -> Parts<'a> =
            self.variant(index).parts(true, false);
        // A map of unknown length is a struct with a `#[serde(flatten)]` field.
        serialize_map(length: Option<usize>) -> Parts<'a> =
            self.parts(length.is_none(), length.is_some());
        serialize_struct(_: Name, _: usize) -> Parts<'a> = self.parts(true, false);
        serialize_struct_variant(_: Name, index: u32, _: Name, _: usize) -> Parts<'a> =
            self.variant(index).parts(true, false);
    }

    fn collect_seq<C: IntoIterator<Item: Serialize>>(self, items: C) -> Result<(), Error> {
        let items = items.into_iter();
        let (length, length_max) = items.size_hint();
        let is_exact = length_max == Some(length);
        // The order of a hash set must not steer a sweep.
        let reads_each = is_exact && length <= LIST_ITEMS_MAX && !is_hash_set::<C>();
        if is_exact && !reads_each && !self.wants_total() {
            return self.leaf(Kind::Whole, length as f64);
        }
        let mut parts = self.parts(reads_each, true)?;
        for item in items {
            parts.add(&item, "")?;
        }
        parts.finish()
    }
}

impl Parts<'_> {
    #[inline(always)]
    fn add(&mut self, value: &(impl Serialize + ?Sized), name: Name) -> Result<(), Error> {
        self.count += 1;
        if self.is_collection
            && self.reader.wants_total()
            && let Ok(total) = walk(value)
        {
            Total::add_item(&mut self.total, total);
        }
        if !self.reads_each {
            return Ok(());
        }
        let mut place = self.reader.place.child(self.count);
        place.is_in_list |= self.is_collection;
        if self.reader.place.path == 0 {
            place.field = name;
        }
        value.serialize(Reader { outline: self.reader.outline, place })
    }

    #[inline(always)]
    fn finish(self) -> Result<(), Error> {
        if self.is_collection { self.reader.collection(self.count, self.total) } else { Ok(()) }
    }
}

macro_rules! compound {
    ($kind:ident, $method:ident($($name:ident)?) $($more:item)*) => {
        impl ser::$kind for Parts<'_> {
            type Ok = ();
            type Error = Error;

            #[inline(always)]
            fn $method<T>(&mut self, $($name: Name,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                self.add(value, [$($name,)? ""][0])
            }

            #[inline(always)]
            fn end(self) -> Result<(), Error> {
                self.finish()
            }

            $($more)*
        }
    };
}

compound!(SerializeSeq, serialize_element());
compound!(SerializeTuple, serialize_element());
compound!(SerializeTupleStruct, serialize_field());
compound!(SerializeTupleVariant, serialize_field());
compound!(SerializeStructVariant, serialize_field(name));
compound!(SerializeStruct, serialize_field(name)
    fn skip_field(&mut self, _: Name) -> Result<(), Error> {
        self.count += 1;
        Ok(())
    }
);
compound!(SerializeMap, serialize_value()
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        if self.reads_each {
            self.count = walk::<Fingerprint>(key)?.0 >> 1;
        }
        Ok(())
    }
);

/// A sum, and how many values are in it. Floats are left out: their sum depends on their order.
#[derive(Clone, Copy, Default)]
struct Total(i64, usize);

impl Shape for Total {
    type Parts = Total;

    fn nothing() -> Self {
        Total(0, 1)
    }

    #[inline(always)]
    fn flag(flag: bool) -> Self {
        Total(flag as i64, 1)
    }

    #[inline(always)]
    fn integer(number: i128) -> Self {
        Total(number as i64, 1)
    }

    #[inline(always)]
    fn float(_: f64) -> Self {
        Total(0, 1)
    }

    fn text(text: &str) -> Self {
        Total(text.bytes().map(i64::from).sum(), 1)
    }

    #[inline(always)]
    fn add_item(parts: &mut Total, item: Self) {
        *parts = Total(parts.0.wrapping_add(item.0), parts.1 + item.1);
    }

    fn add_entry(parts: &mut Total, _: Self, value: Self) {
        Self::add_item(parts, value);
    }

    #[inline(always)]
    fn add_field(parts: &mut Total, _: Name, value: Self) {
        Self::add_item(parts, value);
    }

    fn add_member(parts: &mut Total, member: Self) {
        Self::add_item(parts, member);
    }

    #[inline(always)]
    fn list(parts: Total) -> Self {
        parts
    }

    #[inline(always)]
    fn map(parts: Total) -> Self {
        parts
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;

    fn values(view: &impl Serialize, has_totals: bool) -> Vec<f64> {
        let mut outline = Outline::default();
        outline.read(view, has_totals);
        let paths = HashSet::<_>::from_iter(outline.leaves.iter().map(|leaf| leaf.place.path));
        assert_eq!(paths.len(), outline.leaves.len());
        outline.leaves.iter().map(|leaf| leaf.value).collect()
    }

    #[test]
    fn short_lists_are_read_item_by_item_and_long_ones_give_a_length_and_a_total() {
        let view = (7, Some(0.5), vec![1, 2], vec![3; 100], "a".repeat(40));
        assert_eq!(values(&view, false), [7.0, 1.0, 0.5, 1.0, 2.0, 2.0, 100.0, 40.0]);
        assert_eq!(values(&view, true)[5..], [3.0, 2.0, 300.0, 100.0, 3880.0, 40.0]);
    }

    #[test]
    fn a_flattened_struct_is_read_field_by_field() {
        #[derive(serde::Serialize)]
        struct At {
            x: f32,
            y: f32,
        }
        #[derive(serde::Serialize)]
        struct Hero {
            #[serde(flatten)]
            at: At,
            lives: u8,
        }
        assert_eq!(values(&Hero { at: At { x: 0.5, y: 2.0 }, lives: 3 }, true), [0.5, 2.0, 3.0]);
    }

    #[test]
    fn hash_order_changes_nothing() {
        let view = (HashSet::from([1, 2, 4]), HashMap::from([("a", 8), ("b", 16)]));
        assert_eq!(values(&view, true), [7.0, 3.0, 24.0, 2.0]);
    }
}
