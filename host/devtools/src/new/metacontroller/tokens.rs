//! Splits Python or JavaScript into tokens, well enough to find its literals.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// What is between the quotes.
    Text(&'a str),
    Sign(char),
}

/// Line by line, so that a stray quote in a docstring or a regular expression hides only the rest of its line.
pub(super) fn tokens(code: &str) -> Vec<Token<'_>> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    for line in code.lines() {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            if first == '#' || rest.starts_with("//") {
                break;
            }
            let (token, length) = if matches!(first, '"' | '\'' | '`') {
                let Some((inner, _)) = rest[1..].split_once(first) else { break };
                (Token::Text(inner), inner.len() + 2)
            } else if is_letter(first) {
                let length = rest.find(|letter: char| !is_letter(letter)).unwrap_or(rest.len());
                (Token::Word(&rest[..length]), length)
            } else {
                (Token::Sign(first), first.len_utf8())
            };
            tokens.push(token);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}
