//! The serde serializer that folds any value into a [`Shape`].

use std::any::type_name;
use std::marker::PhantomData;

use serde::ser::{self, Serialize, Serializer};
use serde_json::Error;

/// A summary of a value, built from the same summary of its parts.
pub(super) trait Shape: Sized {
    /// A list or a map that is being filled.
    type Parts: Default;

    fn nothing() -> Self;
    fn flag(flag: bool) -> Self;
    fn integer(number: i128) -> Self;
    fn float(number: f64) -> Self;
    fn text(text: &str) -> Self;

    #[inline(always)]
    fn short_float(number: f32) -> Self {
        Self::float(number as f64)
    }

    /// Adds to a list, in which order matters.
    fn add_item(parts: &mut Self::Parts, item: Self);
    /// Adds to a map, in which it does not.
    fn add_entry(parts: &mut Self::Parts, key: Self, value: Self);
    /// Adds to a struct, which is a map of its fields.
    #[inline(always)]
    fn add_field(parts: &mut Self::Parts, name: &'static str, value: Self) {
        Self::add_entry(parts, Self::text(name), value);
    }
    /// Adds to a hash set, whose order is arbitrary.
    fn add_member(parts: &mut Self::Parts, member: Self) {
        Self::add_entry(parts, member, Self::nothing());
    }

    fn list(parts: Self::Parts) -> Self;
    fn map(parts: Self::Parts) -> Self;
    fn set(parts: Self::Parts) -> Self {
        Self::map(parts)
    }
}

#[inline(always)]
pub(super) fn walk<S: Shape>(value: &(impl Serialize + ?Sized)) -> Result<S, Error> {
    value.serialize(Walk(PhantomData))
}

/// `walk(value)?` for the hot paths. In a dev build, each `?` is a function call.
macro_rules! shape_of {
    ($value:expr) => {
        match $value.serialize(Walk(PhantomData)) {
            Ok(shape) => shape,
            Err(error) => return Err(error),
        }
    };
}

#[inline(always)]
fn tagged<S: Shape>(variant: Option<&'static str>, value: S) -> Result<S, Error> {
    let Some(variant) = variant else { return Ok(value) };
    let mut parts = S::Parts::default();
    S::add_field(&mut parts, variant, value);
    Ok(S::map(parts))
}

/// Serde has no type for a set, but sets come through `collect_seq` with their own type.
pub(super) fn is_hash_set<C>() -> bool {
    let name = type_name::<C>();
    // Searching text is slow in a dev build, and nearly every list is a `Vec`.
    !name.starts_with("&alloc::") && name[..name.find('<').unwrap_or(0)].ends_with("HashSet")
}

struct Walk<S>(PhantomData<S>);

/// A compound value whose parts are still being added.
struct Open<S: Shape> {
    variant: Option<&'static str>,
    parts: S::Parts,
    key: Option<S>,
}

#[inline(always)]
fn open<S: Shape>(variant: Option<&'static str>) -> Result<Open<S>, Error> {
    Ok(Open { variant, parts: S::Parts::default(), key: None })
}

/// The serializer's methods, each as its arguments, its kind of result and its body.
macro_rules! methods {
    ($self:ident: $($name:ident $(<$T:ident>)? ($($arg:tt: $type:ty),*) -> $ok:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name<$($T: Serialize + ?Sized)?>($self, $($arg: $type),*) -> Result<$ok, Error> {
            $body
        }
    )*};
}

pub(super) use methods;

macro_rules! integers {
    ($($name:ident $type:ty),*) => {
        methods! { self: $($name(number: $type) -> S = Ok(S::integer(number as i128));)* }
    };
}

pub(super) type Name = &'static str;

impl<S: Shape> Serializer for Walk<S> {
    type Ok = S;
    type Error = Error;
    type SerializeSeq = Open<S>;
    type SerializeTuple = Open<S>;
    type SerializeTupleStruct = Open<S>;
    type SerializeTupleVariant = Open<S>;
    type SerializeMap = Open<S>;
    type SerializeStruct = Open<S>;
    type SerializeStructVariant = Open<S>;

    integers!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    integers!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    integers!(serialize_i128 i128);

    methods! { self:
        serialize_u128(number: u128) -> S =
            Ok(number.try_into().map_or_else(|_| S::text(&number.to_string()), S::integer));
        serialize_bool(flag: bool) -> S = Ok(S::flag(flag));
        serialize_f32(number: f32) -> S = Ok(S::short_float(number));
        serialize_f64(number: f64) -> S = Ok(S::float(number));
        serialize_char(letter: char) -> S = Ok(S::text(letter.encode_utf8(&mut [0; 4])));
        serialize_str(text: &str) -> S = Ok(S::text(text));
        serialize_bytes(bytes: &[u8]) -> S = Walk(PhantomData).collect_seq(bytes);
        serialize_none() -> S = Ok(S::nothing());
        serialize_some<T>(value: &T) -> S = walk(value);
        serialize_unit() -> S = Ok(S::nothing());
        serialize_unit_struct(_: Name) -> S = Ok(S::nothing());
        serialize_unit_variant(_: Name, _: u32, variant: Name) -> S = Ok(S::text(variant));
        serialize_newtype_struct<T>(_: Name, value: &T) -> S = walk(value);
        serialize_newtype_variant<T>(_: Name, _: u32, variant: Name, value: &T) -> S =
            tagged(Some(variant), walk(value)?);
        serialize_seq(_: Option<usize>) -> Open<S> = open(None);
        serialize_tuple(_: usize) -> Open<S> = open(None);
        serialize_tuple_struct(_: Name, _: usize) -> Open<S> = open(None);
        serialize_tuple_variant(_: Name, _: u32, tag: Name, _: usize) -> Open<S> = open(Some(tag));
        serialize_map(_: Option<usize>) -> Open<S> = open(None);
        serialize_struct(_: Name, _: usize) -> Open<S> = open(None);
        serialize_struct_variant(_: Name, _: u32, tag: Name, _: usize) -> Open<S> = open(Some(tag));
    }

    fn collect_seq<C: IntoIterator<Item: Serialize>>(self, items: C) -> Result<S, Error> {
        let mut parts = S::Parts::default();
        // Without this, two equal views that hold a `HashSet` would seem to differ.
        if is_hash_set::<C>() {
            for item in items {
                S::add_member(&mut parts, walk(&item)?);
            }
            return Ok(S::set(parts));
        }
        for item in items {
            S::add_item(&mut parts, shape_of!(item));
        }
        Ok(S::list(parts))
    }
}

macro_rules! compound {
    ($kind:ident, $method:ident($($name:ident)?), $add:ident, $finish:ident) => {
        impl<S: Shape> ser::$kind for Open<S> {
            type Ok = S;
            type Error = Error;

            #[inline(always)]
            fn $method<T>(&mut self, $($name: Name,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                S::$add(&mut self.parts, $($name,)? shape_of!(value));
                Ok(())
            }

            #[inline(always)]
            fn end(self) -> Result<S, Error> {
                tagged(self.variant, S::$finish(self.parts))
            }
        }
    };
}

compound!(SerializeSeq, serialize_element(), add_item, list);
compound!(SerializeTuple, serialize_element(), add_item, list);
compound!(SerializeTupleStruct, serialize_field(), add_item, list);
compound!(SerializeTupleVariant, serialize_field(), add_item, list);
compound!(SerializeStruct, serialize_field(name), add_field, map);
compound!(SerializeStructVariant, serialize_field(name), add_field, map);

impl<S: Shape> ser::SerializeMap for Open<S> {
    type Ok = S;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = Some(walk(key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = self.key.take().unwrap_or_else(S::nothing);
        S::add_entry(&mut self.parts, key, walk(value)?);
        Ok(())
    }

    fn end(self) -> Result<S, Error> {
        Ok(S::map(self.parts))
    }
}
