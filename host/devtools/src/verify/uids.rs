//! A name may hold its parent's UID, which differs between scenarios that do the same.

const SHAPE: &[u8] = b"00000000-0000-0000-0000-000000000000";

pub fn without_uids(text: &str) -> String {
    let fits =
        |(byte, shape): (&u8, &u8)| if *shape == b'-' { *byte == b'-' } else { byte.is_ascii_hexdigit() };
    let (mut masked, mut rest) = (String::new(), text);
    while let Some(at) =
        rest.as_bytes().windows(SHAPE.len()).position(|part| part.iter().zip(SHAPE).all(fits))
    {
        masked.extend([&rest[..at], "UID"]);
        rest = &rest[at + SHAPE.len()..];
    }
    masked + rest
}
