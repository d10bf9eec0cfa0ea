//! Cards, bank accounts and wallets.

use aws_lc_rs::digest::{SHA256, digest};

use super::Category::{Ccpa, Gdpr, Pci, Phi, Pii};
use super::{Category, Detector, Extent, PERSONAL, code, field, own, wallet};
use crate::masking::scan::Trigger;

const ACCOUNT: &[Category] = &[Pci, Pii, Phi, Gdpr, Ccpa];

pub const ROWS: &[Detector] = &[
    own("card", "Payment card number", ACCOUNT, &[Trigger::Card])
        .words("card,cards,cardnumber,creditcard,cc,ccn,pan,visa,mastercard,amex,maestro,kreditkarte,kartennummer,\
            carte,tarjeta,cartão,carta")
        .hints("credit,debit,payment,charge,charged,billing,billed")
        .example("4111 1111 1111 1111"),
    Detector {
        triggers: &[Trigger::Assignment, Trigger::SecurityCode],
        ..field("card_security_code", "Card security code or PIN", &[Pci], Extent::Token)
            .words("cvv,cvc,card security code,card verification value,card verification code,card pin,pin block")
            .example("737")
    },
    field("card_expiry", "Card expiry date", &[Pci], Extent::Token)
        .words("card expiry,card expiration,card expiry date,card expiration date,exp month,exp year,\
            expiry month,expiry year")
        .example("03/30"),
    field("card_track", "Magnetic stripe data", &[Pci], Extent::Line)
        .words("track data,magstripe,magnetic stripe")
        .example("B4111111111111111^DOE/JO^3003101"),
    field("cardholder", "Cardholder name", ACCOUNT, Extent::Line)
        .words("cardholder,cardholder name,name on card")
        .example("Jo Doe"),
    own("iban", "IBAN", ACCOUNT, &[Trigger::Iban]).words("iban").example("GB82 WEST 1234 5698 7654 32"),
    code("bank_account", "Bank account number", PERSONAL, r"\d{6,18}")
        .words("bank account,account number,account no,acct,checking account,savings account,kontonummer")
        .example("000123456789"),
    wallet("bitcoin_address", "Bitcoin address", "1 3 bc1", 26)
        .check(is_bitcoin_address)
        .example("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa"),
    wallet("ethereum_address", "Ethereum address", "0x", 42)
        .check(|address| address.len() == 42 && address[2..].iter().all(u8::is_ascii_hexdigit))
        .example("0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"),
];

/// Bech32 is known by its prefix and alphabet, and Base58 by its checksum.
fn is_bitcoin_address(address: &[u8]) -> bool {
    if let Some(data) = address.strip_prefix(b"bc1") {
        return matches!(data, [b'q' | b'p', ..])
            && matches!(address.len(), 42 | 62)
            && data.iter().all(|byte| b"qpzry9x8gf2tvdw0s3jn54khce6mua7l".contains(byte));
    }
    let mut decoded = [0; 25];
    address.len() <= 35
        && address.iter().any(u8::is_ascii_uppercase)
        && bs58::decode(address).onto(&mut decoded) == Ok(25)
        && digest(&SHA256, digest(&SHA256, &decoded[..21]).as_ref()).as_ref()[..4] == decoded[21..]
}
