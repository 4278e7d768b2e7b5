//! Makes text from a plugin or a server fit for a log line, a condition or an Event.

/// At most `max` bytes, with a sign that more was there.
pub fn cut(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    format!("{}...", &text[..text.floor_char_boundary(max.saturating_sub(3))])
}

/// One line, in which nothing can steer a terminal or pass for another line of the log.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}

/// A reason that the API accepts in a condition and in an Event.
pub fn reason(text: &str) -> String {
    let letters = text.chars().filter(char::is_ascii_alphanumeric).skip_while(char::is_ascii_digit);
    let reason: String = letters.take(128).collect();
    if reason.is_empty() { "Failed".into() } else { reason }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_never_splits_a_character() {
        assert_eq!(cut("ééééé", 8), "éé...");
        assert_eq!(cut("éééé", 8), "éééé");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\n\x1b[2Jé\u{202e}"), r"a\n\u{1b}[2Jé\u{202e}");
    }

    #[test]
    fn any_text_becomes_a_valid_reason() {
        assert_eq!(reason("9 Not ready!"), "Notready");
        assert_eq!(reason("…"), "Failed");
    }
}
