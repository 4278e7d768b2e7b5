//! Parses a few fields of an object and steps over the rest.
//!
//! Most of a live object is `managedFields` and a spec, which take far longer to parse than all else in a pass.

use serde_json::{Map, Value};

use crate::json::parse;

/// A field to keep, by its name.
pub(crate) enum Field {
    Whole(&'static str),
    /// An object, with only these fields of its own.
    Part(&'static str, &'static [Field]),
}

impl Field {
    fn name(&self) -> &str {
        let (Self::Whole(name) | Self::Part(name, _)) = self;
        name
    }
}

/// The object with only these fields. `text` is from the host, so what is stepped over is not checked.
pub(crate) fn pick(mut text: &str, fields: &[Field]) -> Result<Value, String> {
    object(&mut text, fields)
}

fn object(rest: &mut &str, fields: &[Field]) -> Result<Value, String> {
    if !take_sign(rest, b'{') {
        take_value(rest)?;
        return Ok(Value::Null);
    }
    let mut kept = Map::new();
    while !take_sign(rest, b'}') {
        let name = take_value(rest)?.get(1..).and_then(|name| name.strip_suffix('"')).ok_or(MALFORMED)?;
        take_sign(rest, b':');
        match fields.iter().find(|field| field.name() == name) {
            Some(Field::Whole(_)) => _ = kept.insert(name.to_owned(), parse(take_value(rest)?)?),
            Some(Field::Part(_, inner)) => _ = kept.insert(name.to_owned(), object(rest, inner)?),
            None => _ = take_value(rest)?,
        }
        take_sign(rest, b',');
    }
    Ok(kept.into())
}

const MALFORMED: &str = "it is not JSON";

fn take_sign(rest: &mut &str, sign: u8) -> bool {
    *rest = rest.trim_ascii_start();
    let is_next = rest.as_bytes().first() == Some(&sign);
    *rest = &rest[usize::from(is_next)..];
    is_next
}

fn take_value<'a>(rest: &mut &'a str) -> Result<&'a str, &'static str> {
    let text = rest.trim_ascii_start();
    let length = match text.as_bytes() {
        bytes @ [b'"', ..] => string_length(bytes),
        bytes @ [b'{' | b'[', ..] => nested_length(bytes),
        bytes => bytes.iter().position(|byte| matches!(byte, b',' | b'}')),
    };
    let value;
    (value, *rest) = length.and_then(|length| text.split_at_checked(length)).ok_or(MALFORMED)?;
    Ok(value)
}

/// Of the string that `bytes` start with.
fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

const BLOCK: usize = 32;

/// Of the object or list that `bytes` start with. It works on masks, with a bit for each byte of a block.
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
fn nested_length(bytes: &[u8]) -> Option<usize> {
    let (blocks, tail) = bytes.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..tail.len()].copy_from_slice(tail);
    let (mut depth, mut escaped, mut quoted) = (0, 0_u64, 0_u64);
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        // The bit past the end of a block's mask carries over to the next.
        escaped >>= BLOCK;
        let mut backslashes = places(block, b'\\') & !escaped;
        while backslashes != 0 {
            let first = 1 << backslashes.trailing_zeros();
            escaped |= first << 1;
            backslashes &= !(first | escaped);
        }
        // Each quote flips all later bits.
        quoted = ((quoted >> BLOCK) & 1) ^ (places(block, b'"') & !escaped);
        for shift in [1, 2, 4, 8, 16, 32] {
            quoted ^= quoted << shift;
        }
        let opening = (places(block, b'{') | places(block, b'[')) & !quoted;
        let mut closing = (places(block, b'}') | places(block, b']')) & !quoted;
        let mut closed = 0;
        while closing != 0 && closed + closing.count_ones() >= depth {
            let at = closing.trailing_zeros();
            closed += 1;
            if closed == depth + (opening & ((1 << at) - 1)).count_ones() {
                return Some(number * BLOCK + at as usize + 1);
            }
            closing &= closing - 1;
        }
        depth = depth + opening.count_ones() - closed - closing.count_ones();
    }
    None
}

/// The mask of the bytes that are `sign`.
#[cfg(target_arch = "wasm32")]
#[target_feature(enable = "simd128")]
#[inline]
fn places(block: &[u8; BLOCK], sign: u8) -> u64 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, u64x2};
    let word = |at: usize| u64::from_le_bytes(block.as_chunks().0[at]);
    let half = |low, high| u64::from(u8x16_bitmask(u8x16_eq(u64x2(low, high), u8x16_splat(sign))));
    half(word(0), word(1)) | (half(word(2), word(3)) << 16)
}

#[cfg(not(target_arch = "wasm32"))]
fn places(block: &[u8; BLOCK], sign: u8) -> u64 {
    block.iter().rev().fold(0, |mask, byte| (mask << 1) | u64::from(*byte == sign))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Field::{Part, Whole};
    use super::*;

    const FIELDS: &[Field] = &[Whole("b"), Part("d", &[Whole("b")]), Whole("absent")];

    #[test]
    fn any_value_is_stepped_over_or_kept_wherever_its_signs_fall_in_a_block() {
        let signs = ["\"", "\\", "\\\"", "\\\\", "\"\\", "{[", "}]", "}\"]", ",", "é¢ݻ", "\n"];
        let texts = (0..=BLOCK).flat_map(|length| signs.map(|signs| "x".repeat(length) + signs));
        let values = texts.flat_map(|text| {
            [json!(text), json!([text]), json!({&text: [[{}], {"b": [text, [[[[[1]]]]]]}, text], "z": {}})]
        });
        for value in values.chain([json!(-1.5), json!(null), json!([]), json!("")]) {
            let inner = json!({"a": value, "b": value, "c": value});
            let whole = json!({"a": value, "b": value, "c": inner, "d": inner, "e\"": value});
            let expected = Ok(json!({"b": value, "d": {"b": value}}));
            assert_eq!(pick(&whole.to_string(), FIELDS), expected);
            assert_eq!(pick(&format!(" {whole:#}"), FIELDS), expected);
        }
    }

    #[test]
    fn a_part_that_is_no_object_is_null() {
        assert_eq!(pick(r#"{"d": [{"b": 1}], "b": 2}"#, FIELDS), Ok(json!({"b": 2, "d": null})));
    }

    #[test]
    fn text_that_is_cut_short_is_an_error() {
        let text = r#"{"a":{"long enough":["\"",1]},"b":12,"d":{"b":"x","c":true}}"#;
        assert!((0..text.len()).all(|length| pick(&text[..length], FIELDS).is_err()));
    }
}
