//! Numbers issued in Europe.

use super::checksums::{complement_11, last, luhn, mod_11_10, remainder, value, weighted};
use super::{Detector, FINANCIAL, HEALTH, IDENTIFYING, code};

const SPANISH_LETTERS: &[u8] = b"TRWAGMYFPDXBNJZSQVHLCKE";

pub const ROWS: &[Detector] = &[
    code("uk_nino", "UK National Insurance number", IDENTIFYING, r"[A-Z]{2}\d{6}[A-D]?")
        .words("nino,national insurance,ni number")
        .layouts(&["AA 99 99 99 A", "AA999999A"])
        .checksum(|code| code.len() == 9 && !code[..2].iter().any(|letter| b"DFIQUV".contains(letter)))
        .example("AB 12 34 56 C"),
    code("uk_nhs", "UK NHS number", HEALTH, r"\d{10}")
        .words("nhs")
        .checksum(|code| weighted(code, (1..=10).rev()).is_multiple_of(11))
        .example("943 476 5919"),
    code("uk_utr", "UK unique taxpayer reference", FINANCIAL, r"\d{10}")
        .words("utr,taxpayer reference")
        .checksum(|code| {
            b"21987654321"[weighted(&code[1..], [6, 7, 8, 9, 10, 5, 4, 3, 2]) as usize % 11] == code[0]
        })
        .example("1955839661"),
    code(
        "uk_drivers_license",
        "UK driving licence number",
        IDENTIFYING,
        r"[A-Z9]{5}\d[0156]\d[0-3]\d\d[A-Z9]{2}\d[A-Z]{2}",
    )
    .words("dvla")
    .layouts(&["AAAAA999999AA9AA", "AAAAA999999A99AA", "AAAA9999999AA9AA", "AAAA9999999A99AA"])
    .example("MORGA657054SM9IJ"),
    code("uk_sort_code", "UK sort code", FINANCIAL, r"\d{6}").words("sort code").example("12-34-56"),
    code("ie_pps", "Irish PPS number", IDENTIFYING, r"\d{7}[A-W][ABHWTX]?")
        .words("pps,ppsn")
        .checksum(has_pps_letter)
        .example("6433435OA"),
    code("de_tax_id", "German tax identification number", IDENTIFYING, r"[1-9]\d{10}")
        .words("steuer id,idnr,steueridentifikationsnummer,identifikationsnummer")
        .checksum(mod_11_10)
        .example("36 574 261 809"),
    code("de_id_card", "German identity card number", IDENTIFYING, r"[CFGHJ-NPRTV-Z][CFGHJ-NPRTV-Z\d]{8}\d?")
        .words("personalausweis,ausweisnummer,personalausweisnummer")
        .checksum(|code| {
            code.len() == 10 && weighted(&code[..9], [7, 3, 1].into_iter().cycle()) % 10 == last(code)
        })
        .example("T220001293"),
    code("de_health_number", "German health insurance number", HEALTH, r"[A-Z]\d{9}")
        .words("kvnr,krankenversichertennummer,versichertennummer")
        .example("A123456780"),
    code("fr_nir", "French social security number", IDENTIFYING, r"[1-478]\d{5}[\dAB]\d{8}")
        .words("nir,insee,sécurité sociale,carte vitale")
        .layouts(&["9 99 99 99 999 999 99"])
        .checksum(has_nir_key)
        .example("2 95 10 99 126 111 93"),
    code("fr_tax_id", "French tax number", FINANCIAL, r"[0-3]\d{12}")
        .words("numéro fiscal,spi")
        .checksum(|code| remainder(&code[..10], 511) == remainder(&code[10..], 1000))
        .example("30 23 217 600 053"),
    code("es_dni", "Spanish DNI", IDENTIFYING, r"\d{8}[A-Z]")
        .words("dni,nif")
        .layouts(&["99999999A", "99999999-A"])
        .checksum(|code| SPANISH_LETTERS[remainder(&code[..8], 23) as usize] == code[8])
        .example("54362315K"),
    code("es_nie", "Spanish NIE", IDENTIFYING, r"[XYZ]\d{7}[A-Z]")
        .words("nie")
        .layouts(&["A9999999A", "A-9999999-A"])
        .checksum(|code| {
            let first = [code[0] - b'X' + b'0'];
            SPANISH_LETTERS[remainder(first.iter().chain(&code[1..8]), 23) as usize] == code[8]
        })
        .example("X2482300W"),
    code(
        "it_fiscal_code",
        "Italian codice fiscale",
        IDENTIFYING,
        r"[A-Z]{6}[\dL-V]{2}[A-T][\dL-V]{2}[A-Z][\dL-V]{3}[A-Z]",
    )
    .words("codice fiscale,fiscal code")
    .layouts(&["AAAAAA99A99A999A"])
    .checksum(has_fiscal_code_letter)
    .example("RCCMNL83S18D969H"),
    code("nl_bsn", "Dutch citizen service number", IDENTIFYING, r"\d{9}")
        .words("bsn,burgerservicenummer")
        .checksum(|code| weighted(code, (2..=9).rev()) % 11 == last(code))
        .example("111222333"),
    code("be_national_number", "Belgian national register number", IDENTIFYING, r"\d{11}")
        .words("rijksregisternummer,registre national,niss,insz")
        .layouts(&["99.99.99-999.99"])
        .checksum(|code| {
            let key = |century: &[u8]| 97 - remainder(century.iter().chain(&code[..9]), 97);
            [key(b""), key(b"2")].contains(&remainder(&code[9..], 100))
        })
        .example("85.07.30-033.28"),
    code("pt_nif", "Portuguese tax number", FINANCIAL, r"[1-9]\d{8}")
        .words("nif,contribuinte")
        .checksum(|code| complement_11(weighted(code, (2..=9).rev())) == last(code))
        .example("501 964 843"),
    code("ch_ahv", "Swiss social security number", IDENTIFYING, r"756\d{10}")
        .words("ahv,avs")
        .layouts(&["999.9999.9999.99"])
        .checksum(|code| weighted(code, [1, 3].into_iter().cycle()).is_multiple_of(10))
        .example("756.9217.0769.85"),
    code("at_svnr", "Austrian social insurance number", IDENTIFYING, r"[1-9]\d{9}")
        .words("svnr,vsnr,sozialversicherungsnummer")
        .checksum(|code| weighted(code, [3, 7, 9, 0, 5, 8, 4, 2, 1, 6]) % 11 == value(code[3]))
        .example("1237 010180"),
    code("se_personnummer", "Swedish personal identity number", IDENTIFYING, r"(19|20)?\d\d[01]\d{7}")
        .words("personnummer")
        .checksum(|code| luhn(&code[code.len() - 10..]))
        .example("880320-0016"),
    code("no_birth_number", "Norwegian birth number", IDENTIFYING, r"\d{11}")
        .words("fødselsnummer,fodselsnummer,fnr,personnummer")
        .checksum(|code| {
            weighted(code, [3, 7, 6, 1, 8, 9, 4, 5, 2, 1]).is_multiple_of(11)
                && weighted(code, [5, 4, 3, 2, 7, 6, 5, 4, 3, 2, 1]).is_multiple_of(11)
        })
        .example("151086 95088"),
    code("dk_cpr", "Danish CPR number", IDENTIFYING, r"[0-3]\d[01]\d{7}").words("cpr").example("211062-5629"),
    code("fi_hetu", "Finnish personal identity code", IDENTIFYING, r"[0-3]\d[01]\d{3}[A-FU-Y]?\d{3}[\dA-Y]")
        .words("hetu,henkilötunnus")
        .layouts(&["999999-999A", "999999A999A", "999999A9999"])
        .checksum(|code| {
            let (serial, check) = code[code.len() - 4..].split_at(3);
            b"0123456789ABCDEFHJKLMNPRSTUVWXY"[remainder(code[..6].iter().chain(serial), 31) as usize]
                == check[0]
        })
        .example("131052-308T"),
    code("pl_pesel", "Polish PESEL", IDENTIFYING, r"\d{11}")
        .words("pesel")
        .checksum(|code| weighted(code, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]).is_multiple_of(10))
        .example("44051401359"),
    code("pl_nip", "Polish tax number", FINANCIAL, r"\d{10}")
        .words("nip")
        .checksum(|code| weighted(code, [6, 5, 7, 2, 3, 4, 5, 6, 7]) % 11 == last(code))
        .example("856-734-62-15"),
    code("cz_birth_number", "Czech or Slovak birth number", IDENTIFYING, r"\d{9,10}")
        .words("rodné číslo,rodne cislo")
        .layouts(&["999999/9999"])
        .checksum(|code| code.len() == 10 && remainder(&code[..9], 11) % 10 == last(code))
        .example("710319/2745"),
    code("ro_cnp", "Romanian personal numeric code", IDENTIFYING, r"[1-9]\d\d[01]\d[0-3]\d{7}")
        .words("cnp")
        .checksum(|code| {
            b"01234567891"[weighted(code, [2, 7, 9, 1, 4, 6, 3, 5, 8, 2, 7, 9]) as usize % 11] == code[12]
        })
        .example("1630615123457"),
    code("hr_oib", "Croatian OIB", IDENTIFYING, r"\d{11}")
        .words("oib")
        .checksum(mod_11_10)
        .example("33392005961"),
    code("gr_amka", "Greek social security number", IDENTIFYING, r"[0-3]\d[01]\d{8}")
        .words("amka,ΑΜΚΑ")
        .checksum(luhn)
        .example("01013099997"),
    code("tr_tckn", "Turkish identity number", IDENTIFYING, r"[1-9]\d{10}")
        .words("tckn,kimlik")
        .checksum(|code| {
            weighted(code, [7, 9, 7, 9, 7, 9, 7, 9, 7]) % 10 == value(code[9])
                && weighted(code, [1; 10]) % 10 == last(code)
        })
        .example("17291716060"),
    code("ru_inn", "Russian personal tax number", FINANCIAL, r"\d{12}")
        .words("ИНН,инн")
        .hints("inn")
        .checksum(|code| {
            weighted(code, [7, 2, 4, 10, 3, 5, 9, 4, 6, 8]) % 11 % 10 == value(code[10])
                && weighted(code, [3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8]) % 11 % 10 == last(code)
        })
        .example("123456789047"),
    code("eu_vat", "EU or UK VAT number", FINANCIAL, r"[A-Z]{2}[A-Z\d]{2}\d{5,8}[A-Z\d]{1,3}")
        .words("vat,vat id,ust id,tva,iva,btw")
        .example("DE136695976"),
];

fn has_pps_letter(code: &[u8]) -> bool {
    let second = code.get(8).filter(|letter| b"ABH".contains(letter)).map_or(0, |letter| value(*letter) - 9);
    b"WABCDEFGHIJKLMNOPQRSTUV"[(weighted(code, (2..=8).rev()) + 9 * second) as usize % 23] == code[7]
}

fn has_nir_key(code: &[u8]) -> bool {
    // Corsica's two departments have letters.
    let department: &[u8] = match &code[5..7] {
        b"2A" => b"19",
        b"2B" => b"18",
        digits => digits,
    };
    97 - remainder(code[..5].iter().chain(department).chain(&code[7..13]), 97) == remainder(&code[13..], 100)
}

fn has_fiscal_code_letter(code: &[u8]) -> bool {
    const ODD: [u8; 26] =
        [1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23];
    let rank = |character: u8| character - if character.is_ascii_digit() { b'0' } else { b'A' };
    let term = |(at, &character): (usize, &u8)| {
        u32::from(if at % 2 == 0 { ODD[usize::from(rank(character))] } else { rank(character) })
    };
    code[..15].iter().enumerate().map(term).sum::<u32>() % 26 == u32::from(rank(code[15]))
}
