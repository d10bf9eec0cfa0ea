//! Check-digit schemes that several detectors share. They take ASCII digits and capitals.

/// 0 to 9 for a digit, and 10 to 35 for a letter.
pub fn value(character: u8) -> u32 {
    char::from(character).to_digit(36).unwrap_or(0)
}

pub fn last(code: &[u8]) -> u32 {
    code.last().copied().map_or(0, value)
}

/// Characters past the end of `weights` do not count.
pub fn weighted(code: &[u8], weights: impl IntoIterator<Item = u32>) -> u32 {
    code.iter().zip(weights).map(|(character, weight)| value(*character) * weight).sum()
}

/// Of the number that `code` spells, where a letter stands for the two digits of its value.
pub fn remainder<'c>(code: impl IntoIterator<Item = &'c u8>, modulus: u32) -> u32 {
    code.into_iter().fold(0, |rest, &character| {
        (rest * if character.is_ascii_digit() { 10 } else { 100 } + value(character)) % modulus
    })
}

/// The digit that brings `sum` to a multiple of 11, with 0 in place of 10.
pub fn complement_11(sum: u32) -> u32 {
    (11 - sum % 11) % 11 % 10
}

pub fn luhn(digits: &[u8]) -> bool {
    const DOUBLED: [u32; 10] = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let sum = digits.rchunks(2).map(|pair| match *pair {
        [doubled, plain] => DOUBLED[usize::from(doubled - b'0')] + u32::from(plain - b'0'),
        _ => u32::from(pair[0] - b'0'),
    });
    sum.sum::<u32>().is_multiple_of(10)
}

pub fn iban(code: &[u8]) -> bool {
    remainder(code[4..].iter().chain(&code[..4]), 97) == 1
}

/// ISO 7064 MOD 11,10.
pub fn mod_11_10(digits: &[u8]) -> bool {
    let step = |check, digit: &u8| (if check == 0 { 10 } else { check } * 2 % 11 + value(*digit)) % 10;
    digits.iter().fold(5, step) == 1
}

pub fn verhoeff(digits: &[u8]) -> bool {
    const PERMUTATION: [u32; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    // In the dihedral group of order ten, whose elements from 5 up are reflections.
    let product =
        |a: u32, b: u32| (if a < 5 { a + b } else { a + 10 - b }) % 5 + 5 * u32::from((a < 5) != (b < 5));
    let permuted = |(position, digit): (usize, &u8)| {
        (0..position % 8).fold(value(*digit), |digit, _| PERMUTATION[digit as usize])
    };
    digits.iter().rev().enumerate().map(permuted).fold(0, product) == 0
}

/// Tells a key from a name that starts like one, such as `sk-learn-pipeline-v2-example`: some part of it is long
/// and is not one lower-case word.
pub fn looks_random(key: &[u8]) -> bool {
    let mut parts = key.split(|byte| !byte.is_ascii_alphanumeric());
    parts.any(|part| part.len() >= 20 || part.len() >= 10 && !part.iter().all(u8::is_ascii_lowercase))
}
