//! A schema's `pattern` in the syntax that JavaScript with the `u` flag, Python and Toolgate read alike.
//!
//! Clients and providers compile the patterns of a listed tool, and reject the tool if one fails.

use std::str::Chars;

use serde_json::json;

use crate::catalog::InputSchema;

const MAX_BYTES: usize = 4096;
/// With the `u` flag, an escape before any other sign is an error.
const SIGNS: &str = r"^$\.*+?()[]{}|/";
const SHORTHANDS: [&str; 6] = [r"\d", r"\D", r"\s", r"\S", r"\w", r"\W"];

/// None if it needs other syntax, or cannot run in linear time.
pub(super) fn portable(pattern: &str) -> Option<String> {
    // Written as `/^a$/i`, it would match nothing.
    let is_literal =
        pattern.starts_with('/') && pattern.trim_end_matches(['g', 'i', 'm', 's', 'u', 'x']).ends_with('/');
    if pattern.len() > MAX_BYTES || is_literal {
        return None;
    }
    let rewritten = Rewriter { rest: pattern.chars(), out: String::new() }.pattern()?;
    InputSchema::compile(&json!({ "pattern": rewritten })).is_ok().then_some(rewritten)
}

/// Its methods return None at syntax that is not allowed.
struct Rewriter<'p> {
    rest: Chars<'p>,
    out: String,
}

impl Rewriter<'_> {
    fn pattern(mut self) -> Option<String> {
        let (mut can_repeat, mut may_nest) = (false, false);
        while let Some(next) = self.rest.next() {
            let is_boundary = next == '\\' && self.comes(&["b", "B"]);
            let is_count = next == '{' && self.rest.as_str().starts_with(is_in_count);
            match next {
                '\\' if is_boundary => self.out.extend([next, self.rest.next()?]),
                '\\' => self.escape("")?,
                '[' => may_nest |= self.class()?,
                // To Java, `[a[b]]` is one class.
                ']' if may_nest => return None,
                '(' if self.comes(&["?"]) => self.copy("?:", "(?:")?,
                '*' | '+' | '?' | '{' if next != '{' || is_count => {
                    can_repeat.then(|| self.out.push(next))?;
                    if is_count {
                        self.count()?;
                    }
                    self.copy("?", "?");
                }
                '{' | '}' | ']' => self.out.extend(['\\', next]),
                _ => self.out.push(next),
            }
            can_repeat = !is_boundary && !is_count && !"^$(|*+?".contains(next);
        }
        Some(self.out)
    }

    fn comes(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.rest.as_str().starts_with(text))
    }

    /// Writes `written` if `expected` comes next.
    fn copy(&mut self, expected: &str, written: &str) -> Option<()> {
        self.rest = self.rest.as_str().strip_prefix(expected)?.chars();
        self.out += written;
        Some(())
    }

    /// What follows the brace of `{2}`, `{2,}` or `{2,5}`.
    fn count(&mut self) -> Option<()> {
        let (count, rest) = self.rest.as_str().split_once('}')?;
        self.rest = rest.chars();
        self.out.extend([count, "}"]);
        let is_plain = count.chars().all(|next| next.is_ascii_digit() || next == ',');
        (is_plain && !count.starts_with(',')).then_some(())
    }

    /// What follows a backslash. `more_signs` keep theirs here too.
    fn escape(&mut self, more_signs: &str) -> Option<()> {
        match self.rest.next()? {
            'x' | 'u' if self.comes(&["{"]) => return None,
            next if "dDsSwWtnrfvxu".contains(next) || SIGNS.contains(next) || more_signs.contains(next) => {
                self.out.extend(['\\', next]);
            }
            next if next.is_ascii_alphanumeric() => return None,
            needless => self.out.push(needless),
        }
        Some(())
    }

    /// What follows the bracket of a class. Returns whether it holds another opening bracket.
    fn class(&mut self) -> Option<bool> {
        self.out.push('[');
        self.copy("^", "^");
        if self.comes(&["]"]) {
            return None;
        }
        let (mut has_bracket, mut follows_shorthand) = (false, false);
        while self.copy("]", "]").is_none() {
            // These are set operations to some engines, and `&` loses its escape.
            if self.comes(&["&&", r"&\&", r"\&\&", r"\&&", "--"]) {
                return None;
            }
            let is_shorthand = self.comes(&SHORTHANDS);
            match self.rest.next()? {
                '\\' => self.escape("-")?,
                '-' if follows_shorthand || self.comes(&SHORTHANDS) => self.out += r"\-",
                '[' => {
                    has_bracket = true;
                    self.out += r"\[";
                }
                next => self.out.push(next),
            }
            follows_shorthand = is_shorthand;
        }
        Some(has_bracket)
    }
}

fn is_in_count(character: char) -> bool {
    character.is_ascii_digit() || matches!(character, ',' | ' ')
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn common_syntax_stays_and_escapes_are_mended() {
        let plain = r"^(?:[^\s\]-]+?|\x41\u00e9\/){1,3}\b\.[a-z]*$";
        for (written, listed) in [
            (plain, plain),
            (r"^[a-zA-Z0-9_\-\:]+$", r"^[a-zA-Z0-9_\-:]+$"),
            (r"\d{3}\-\d{2}", r"\d{3}-\d{2}"),
            (r"^\<a\>$", "^<a>$"),
            (r"^[\w-.]{id}]$", r"^[\w\-.]\{id\}\]$"),
            (r"[^[\]]", r"[^\[\]]"),
        ] {
            assert_eq!(portable(written).as_deref(), Some(listed));
        }
    }

    #[test]
    fn what_engines_read_differently_is_refused() {
        let patterns = r"(?s). \x{41} \u{41} \p{L} \Aa\z (?=a) (?<n>a) (a)\1 a++ a{2}{3} ^* \b+ a{,3} /^a$/i
            [[:alpha:]] [a-z&&[^b]] [a&\&b] [a\&&b] [a\&\&b] [+--] []a] [\B] [z-a] [a (a a\ \xZZ";
        for pattern in patterns.split_whitespace() {
            assert_eq!(portable(pattern), None, "{pattern}");
        }
    }
}
