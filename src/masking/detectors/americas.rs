//! Numbers issued in the Americas.

use super::checksums::{complement_11, last, luhn, value, weighted};
use super::{Detector, FINANCIAL, HEALTH, IDENTIFYING, PERSONAL, code};

pub const ROWS: &[Detector] = &[
    code("us_ssn", "US Social Security number", IDENTIFYING, r"\d{9}")
        .words("ssn,ssns,social security,soc sec")
        .hints("social,tax id,taxpayer,tin")
        .layouts(&["999-99-9999", "999 99 9999"])
        .check(is_issued_ssn)
        .example("536-90-4399"),
    code(
        "us_itin",
        "US individual taxpayer number",
        PERSONAL,
        r"9\d\d(5\d|6[0-5]|7\d|8[0-8]|9[0-24-9])\d{4}",
    )
    .words("itin")
    .hints("tax id,taxpayer,tin")
    .layouts(&["999-99-9999"])
    .example("912-90-3456"),
    code("us_ein", "US employer identification number", FINANCIAL, r"\d{9}")
        .words("ein number,fein,employer identification,employer id")
        .hints("ein")
        .example("91-1144442"),
    code("us_routing_number", "US bank routing number", FINANCIAL, r"\d{9}")
        .words("routing number,routing no,aba,rtn")
        .hints("routing,bank,ach,wire")
        .check(|code| weighted(code, [3, 7, 1].into_iter().cycle()).is_multiple_of(10))
        .example("111000025"),
    code("us_npi", "US National Provider Identifier", HEALTH, r"[12]\d{9}")
        .words("npi")
        .hints("provider,physician")
        .check(|code| luhn(&[b"80840", code].concat()))
        .example("1234567893"),
    code("us_dea", "US DEA registration number", HEALTH, r"[A-Z][A-Z9]\d{7}")
        .words("dea")
        .hints("prescriber")
        .check(|code| weighted(&code[2..], [1, 2, 1, 2, 1, 2]) % 10 == last(code))
        .example("AB1234563"),
    code(
        "us_medicare",
        "US Medicare beneficiary identifier",
        HEALTH,
        r"[1-9][A-Z][A-Z\d]\d[A-Z][A-Z\d]\d[A-Z]{2}\d\d",
    )
    .words("medicare,mbi")
    .layouts(&["9AA9-AA9-AA99", "9A99-AA9-AA99", "9AA9-A99-AA99", "9A99-A99-AA99"])
    .example("1EG4-TE5-MK73"),
    code("ca_sin", "Canadian Social Insurance Number", IDENTIFYING, r"\d{9}")
        .words("social insurance,assurance sociale")
        .hints("sin,nas")
        .checksum(luhn)
        .example("123-456-782"),
    code("ca_health_number", "Ontario or British Columbia health number", HEALTH, r"\d{10}[A-Z]{0,2}")
        .words("ohip,phn,personal health number")
        .example("9698 658 215"),
    code("br_cpf", "Brazilian CPF", IDENTIFYING, r"\d{11}")
        .words("cpf")
        .layouts(&["999.999.999-99"])
        .checksum(|code| [9, 10].into_iter().all(|at| has_brazilian_digit(code, at, 2..12)))
        .example("390.533.447-05"),
    code("br_cnpj", "Brazilian CNPJ", FINANCIAL, r"[A-Z\d]{12}\d\d")
        .words("cnpj")
        .layouts(&["99.999.999/9999-99"])
        .checksum(|code| [12, 13].into_iter().all(|at| has_brazilian_digit(code, at, 2..10)))
        .example("16.727.230/0001-97"),
    code("mx_curp", "Mexican CURP", IDENTIFYING, r"[A-Z]{4}\d{6}[HMX][A-Z]{5}[A-Z\d]\d")
        .words("curp")
        .layouts(&["AAAA999999AAAAAA99", "AAAA999999AAAAAAA9"])
        .checksum(has_curp_digit)
        .example("BOXW310820HNERXN09"),
    code("mx_rfc", "Mexican RFC", FINANCIAL, r"[A-Z]{3,4}\d{6}[A-Z\d]{3}")
        .words("rfc")
        .example("GODE561231GR8"),
    code("mx_clabe", "Mexican CLABE", FINANCIAL, r"\d{18}")
        .words("clabe")
        .hints("cuenta,bank")
        .check(|code| weighted(code, [3, 7, 1].into_iter().cycle()).is_multiple_of(10))
        .example("032180000118359719"),
    code("ar_cuit", "Argentine CUIT or CUIL", PERSONAL, r"(2[0347]|3[034]|5[015])\d{9}")
        .words("cuit,cuil")
        .layouts(&["99-99999999-9"])
        .checksum(|code| {
            b"09987654321"[weighted(code, [5, 4, 3, 2, 7, 6, 5, 4, 3, 2]) as usize % 11] == code[10]
        })
        .example("20-05536168-2"),
    code("cl_rut", "Chilean RUT", IDENTIFYING, r"\d{7,8}[\dK]")
        .words("rut")
        .layouts(&["99.999.999-9", "99.999.999-A", "9.999.999-9", "9.999.999-A"])
        .checksum(has_rut_digit)
        .example("12.531.909-2"),
];

fn is_issued_ssn(code: &[u8]) -> bool {
    !matches!(&code[..3], b"000" | b"666" | [b'9', ..]) && &code[3..5] != b"00" && &code[5..] != b"0000"
}

/// Weights rise from the right. A letter counts as its distance from `0` in ASCII.
fn has_brazilian_digit(code: &[u8], at: usize, weights: std::ops::Range<u32>) -> bool {
    let terms = code[..at].iter().rev().zip(weights.cycle());
    complement_11(terms.map(|(character, weight)| u32::from(character - b'0') * weight).sum())
        == value(code[at])
}

fn has_curp_digit(code: &[u8]) -> bool {
    // Ñ has a place in the alphabet.
    let terms = code
        .iter()
        .zip((1..=18).rev())
        .map(|(&letter, weight)| (value(letter) + u32::from(letter > b'N')) * weight);
    terms.sum::<u32>().is_multiple_of(10)
}

fn has_rut_digit(code: &[u8]) -> bool {
    let (body, check) = code.split_at(code.len() - 1);
    let sum: u32 = body.iter().rev().zip((2..8).cycle()).map(|(digit, weight)| value(*digit) * weight).sum();
    b"0K987654321"[sum as usize % 11] == check[0]
}
