//! Numbers issued in Asia, the Pacific, the Middle East and Africa.

use super::checksums::{complement_11, last, luhn, value, verhoeff, weighted};
use super::{Detector, FINANCIAL, HEALTH, IDENTIFYING, code};

pub const ROWS: &[Detector] = &[
    code("in_aadhaar", "Indian Aadhaar number", IDENTIFYING, r"\d{12}")
        .words("aadhaar,aadhar,uidai")
        .layouts(&["9999 9999 9999"])
        .checksum(|code| code[0] >= b'2' && verhoeff(code))
        .example("2341 2341 2346"),
    code("in_pan", "Indian permanent account number", FINANCIAL, r"[A-Z]{5}\d{4}[A-Z]")
        .words("pan,permanent account")
        .layouts(&["AAAAA9999A"])
        .checksum(|code| b"ABCFGHJKLPT".contains(&code[3]))
        .example("ACUPA7085R"),
    code("in_voter_id", "Indian voter id", IDENTIFYING, r"[A-Z]{3}\d{7}")
        .words("voter id,epic number")
        .example("WKH1186253"),
    code(
        "cn_resident_id",
        "Chinese resident identity number",
        IDENTIFYING,
        r"[1-9]\d{5}(19|20)\d\d[01]\d[0-3]\d{4}[\dX]",
    )
    .words("resident id,身份证,身份证号,身份证号码")
    .layouts(&["99999999999999999A"])
    .checksum(|code| {
        let sum = weighted(code, [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2]);
        b"10X98765432"[sum as usize % 11] == code[17]
    })
    .example("11010519491231002X"),
    code("jp_my_number", "Japanese individual number", IDENTIFYING, r"\d{12}")
        .words("individual number,マイナンバー,個人番号")
        .hints("my number")
        .checksum(|code| complement_11(weighted(code, [6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2])) == last(code))
        .example("6214 9832 0257"),
    code("kr_rrn", "South Korean resident registration number", IDENTIFYING, r"\d\d[01]\d[0-3]\d{8}")
        .words("rrn,resident registration,주민등록번호")
        .layouts(&["999999-9999999"])
        .checksum(|code| (11 - weighted(code, [2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5]) % 11) % 10 == last(code))
        .example("971013-9019902"),
    code("sg_nric", "Singapore NRIC or FIN", IDENTIFYING, r"[STFGM]\d{7}[A-Z]")
        .words("nric")
        .hints("fin")
        .layouts(&["A9999999A"])
        .checksum(has_nric_letter)
        .example("S1234567D"),
    code("hk_id", "Hong Kong identity card number", IDENTIFYING, r"[A-Z]{1,2}\d{6}[\dA]?")
        .words("hkid")
        .example("A1234563"),
    code("th_id", "Thai personal identity number", IDENTIFYING, r"[1-8]\d{12}")
        .words("thai id")
        .layouts(&["9-9999-99999-99-9"])
        .checksum(|code| (11 - weighted(code, (2..=13).rev()) % 11) % 10 == last(code))
        .example("1-2345-45678-78-1"),
    code("my_nric", "Malaysian identity card number", IDENTIFYING, r"\d\d[01]\d[0-3]\d{7}")
        .words("mykad,nric")
        .layouts(&["999999-99-9999"])
        .example("770305-02-1234"),
    code("pk_cnic", "Pakistani identity card number", IDENTIFYING, r"[1-7]\d{12}")
        .words("cnic")
        .layouts(&["99999-9999999-9"])
        .example("34201-0891231-8"),
    code("id_nik", "Indonesian identity number", IDENTIFYING, r"[1-9]\d{15}")
        .words("nik,ktp")
        .example("3171011708450001"),
    code("au_tfn", "Australian tax file number", FINANCIAL, r"\d{8,9}")
        .words("tfn,tax file")
        .checksum(|code| weighted(code, [1, 4, 3, 7, 5, 8, 6, 9, 10]).is_multiple_of(11))
        .example("123 456 782"),
    code("au_medicare", "Australian Medicare number", HEALTH, r"[2-6]\d{9,10}")
        .words("medicare")
        .checksum(|code| weighted(code, [1, 3, 7, 9, 1, 3, 7, 9]) % 10 == value(code[8]))
        .example("2123 45670 1"),
    code("nz_ird", "New Zealand IRD number", FINANCIAL, r"\d{8,9}").words("ird").example("49-091-850"),
    code("il_id", "Israeli identity number", IDENTIFYING, r"\d{9}")
        .words("teudat zehut,תעודת זהות")
        .checksum(luhn)
        .example("039337423"),
    code("ae_id", "Emirates ID", IDENTIFYING, r"784\d{12}")
        .words("emirates id")
        .layouts(&["999-9999-9999999-9"])
        .example("784-1980-1234567-8"),
    code("za_id", "South African identity number", IDENTIFYING, r"\d\d[01]\d[0-3]\d{5}[012]\d\d")
        .words("south african id,rsa id")
        .checksum(luhn)
        .example("7503305044089"),
];

fn has_nric_letter(code: &[u8]) -> bool {
    let (offset, letters) = match code[0] {
        b'S' => (0, b"JZIHGFEDCBA"),
        b'T' => (4, b"JZIHGFEDCBA"),
        b'F' => (0, b"XWUTRQPNMLK"),
        b'G' => (4, b"XWUTRQPNMLK"),
        _ => (3, b"XWUTRQPNJLK"),
    };
    letters[(offset + weighted(&code[1..], [2, 7, 6, 5, 4, 3, 2])) as usize % 11] == code[8]
}
