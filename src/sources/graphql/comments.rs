//! What an operation document says about its operations and variables, in comments or descriptions.
//!
//! The parser drops comments, and predates descriptions in such documents, as most servers do.

use std::collections::HashMap;

use apollo_parser::{Lexer, TokenKind};

use super::introspection::literal;

pub(super) struct Commented {
    /// The document with spaces in place of its descriptions, so that every position holds.
    pub text: String,
    /// By the offset of the operation or variable that each is about.
    pub notes: HashMap<usize, String>,
}

pub(super) fn read(source: &str) -> Commented {
    let mut found = Commented { text: String::with_capacity(source.len()), notes: HashMap::new() };
    let mut waiting: Vec<String> = Vec::new();
    let (mut depth, mut previous) = (0_usize, TokenKind::Eof);
    // The variable that the current line declares, and whether the line has any code yet.
    let (mut variable, mut after_code) = (None, false);
    let mut in_variables = false;
    for token in Lexer::new(source).map_while(Result::ok) {
        let (kind, text, offset) = (token.kind(), token.data(), token.index());
        let may_describe = depth == usize::from(in_variables);
        match kind {
            TokenKind::Whitespace | TokenKind::Comma => {
                let line_ends = text.matches('\n').count().max(text.matches('\r').count());
                if line_ends > 0 {
                    (variable, after_code) = (None, false);
                }
                // A comment that stands apart, such as a licence, is about the file.
                if line_ends > 1 && previous != TokenKind::StringValue {
                    waiting.clear();
                }
            }
            TokenKind::Comment => {
                let note = text.trim_start_matches('#').trim().to_owned();
                match variable {
                    Some(variable) => drop(found.notes.entry(variable).or_insert(note)),
                    None if after_code || text.starts_with("#import ") => {}
                    None => waiting.push(note),
                }
            }
            TokenKind::StringValue if may_describe && previous != TokenKind::Eq => {
                waiting =
                    literal(text).and_then(|value| value.as_str().map(str::to_owned)).into_iter().collect();
                found.text.push_str(&source[found.text.len()..offset]);
                found.text.extend(
                    text.bytes().map(|byte| if b"\r\n".contains(&byte) { byte as char } else { ' ' }),
                );
                previous = kind;
            }
            _ => {
                if may_describe && !waiting.is_empty() {
                    found.notes.insert(offset, waiting.join("\n"));
                }
                waiting.clear();
                match kind {
                    TokenKind::Dollar if may_describe => variable = Some(offset),
                    TokenKind::LParen | TokenKind::LBracket | TokenKind::LCurly => {
                        in_variables |= depth == 0 && kind == TokenKind::LParen;
                        depth += 1;
                    }
                    TokenKind::RParen | TokenKind::RBracket | TokenKind::RCurly => {
                        depth = depth.saturating_sub(1);
                        in_variables &= depth > 0;
                        variable = variable.filter(|_| in_variables);
                    }
                    _ => {}
                }
                // A string after a colon is an argument, just as one after `=` is a default.
                previous = if kind == TokenKind::Colon { TokenKind::Eq } else { kind };
                after_code = true;
            }
        }
    }
    found.text.push_str(&source[found.text.len()..]);
    found
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn notes_go_to_what_they_describe_and_values_stay() {
        let source = r#"# Licence

#import "./parts.graphql"
# Finds books.
# By title.
query Find(
  "Wörds" $words: String = "any" $tags: [String] = ["a" "b"] # Its tags.
  # How many.
  $first: Int
) @cache(key: "k") { books(q: "x") { id } } # Done.
"""
  Adds one.
"""

mutation Add { add }"#;
        let found = read(source);
        let mut notes: Vec<_> =
            found.notes.iter().map(|(&at, note)| (&source[at..at + 6], note.as_str())).collect();
        notes.sort_unstable();
        let expected = [
            ("$first", "How many."),
            ("$tags:", "Its tags."),
            ("$words", "Wörds"),
            ("mutati", "Adds one."),
            ("query ", "Finds books.\nBy title."),
        ];
        assert_eq!(notes, expected);
        let blanked = source
            .replace("\"Wörds\"", "        ")
            .replace("\"\"\"", "   ")
            .replace("Adds one.", "         ");
        assert_eq!(found.text, blanked);
    }
}
