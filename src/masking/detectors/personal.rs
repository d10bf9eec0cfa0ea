//! What identifies a person in any country. Numbers here have no format of their own, and need their label.

use super::checksums::luhn;
use super::{Detector, Extent, FINANCIAL, HEALTH, IDENTIFYING, PERSONAL, code, field, own};
use crate::masking::scan::Trigger;

pub const ROWS: &[Detector] = &[
    own("email", "Email address", IDENTIFYING, &[Trigger::At, Trigger::EncodedAt])
        .example("jo.doe@example.com"),
    own("phone", "Phone number", IDENTIFYING, &[Trigger::Number])
        .words(
            "phone,phones,phonenumber,telephone,tel,mobile,cellphone,fax,msisdn,whatsapp,landline,hotline,\
            call me,text me,reach me,telefon,telefonnummer,telefono,teléfono,téléphone,tél,telefone,telefoon,celular,\
            móvil,handy,телефон,Телефон,电话,手机,電話,電話番号,전화",
        )
        .hints(
            "call,calls,called,calling,caller,cell,dial,ring,reach,reached,contact,text,texts,sms,message,\
            messages,voicemail,answering,office,desk,my number,your number,his number,her number,this number,\
            new number",
        )
        .vetoes("id,order,invoice,isbn,version,ticket")
        .example("+44 20 7946 0958"),
    own("ip_address", "IPv4 or IPv6 address", IDENTIFYING, &[Trigger::Number, Trigger::HexColon])
        .vetoes("version,versions,ver,rv,release,build,firmware,section,oid")
        .example("203.0.113.7"),
    own("mac_address", "MAC address", IDENTIFYING, &[Trigger::HexColon]).example("00:00:5e:00:53:af"),
    code("imei", "IMEI", IDENTIFYING, r"\d{15}")
        .words("imei")
        .hints("device,handset")
        .layouts(&["99-999999-999999-9"])
        .check(luhn)
        .example("49-015420-323751-8"),
    code("vin", "Vehicle identification number", PERSONAL, r"[A-HJ-NPR-Z\d]{17}")
        .words("vin,vehicle identification,chassis")
        .example("1M8GDM9AXKP042788"),
    code("passport", "Passport number", PERSONAL, r"[A-Z\d]{6,10}")
        .words("passport,reisepass,passeport,pasaporte,passaporto,passaporte,paspoort,паспорт,护照")
        .example("C01X00T47"),
    code("drivers_license", "Driving licence number", PERSONAL, r"[A-Z\d]{6,18}")
        .words(
            "driver license,drivers license,driver licence,drivers licence,driving licence,driving license,\
            license number,licence number,dl number,führerschein,permis de conduire,cnh",
        )
        .example("D123-4567-8901"),
    code("national_id", "Any other national identity number", IDENTIFYING, r"[A-Z\d]{6,20}")
        .words("national id,national identity,national identification,identity card,id card,government id")
        .example("X12345678"),
    code("tax_id", "Any other tax number", FINANCIAL, r"[A-Z\d]{8,16}")
        .words("tax id,tax number,tax identification,taxpayer id,steuernummer")
        .example("123/456/78901"),
    code("medical_record", "Medical record number", HEALTH, r"[A-Z\d]{6,16}")
        .words("mrn,medical record,patient number,patient id")
        .example("00482913"),
    code("health_insurance", "Health insurance number", HEALTH, r"[A-Z\d]{6,18}")
        .words("health insurance,health plan,health card,insurance number,insurance id,medicaid")
        .example("XJA123456789"),
    field("health_condition", "Value of a diagnosis or medication field", HEALTH, Extent::Line)
        .words(
            "diagnosis,diagnoses,diagnosis code,icd,icd code,medication,medications,prescription,allergies,\
            blood type,medical history,medical condition",
        )
        .example("E11.9"),
    field("person_name", "Value of a name field", IDENTIFYING, Extent::Line)
        .words(
            "first name,last name,middle name,given name,family name,maiden name,surname,legal name,\
            customer name,patient name,contact name,employee name",
        )
        .example("Jo"),
    field("street_address", "Value of an address field", IDENTIFYING, Extent::Line)
        .words(
            "street,street name,street address,address line,home address,postal address,mailing address,\
            billing address,shipping address,postal code,postcode,zip code",
        )
        .example("12 Elm Street"),
    field("birth_date", "Value of a date of birth field", IDENTIFYING, Extent::Line)
        .words("date of birth,birth date,birthday,dob,geburtsdatum")
        .example("1985-12-10"),
    field("geolocation", "Value of a latitude or longitude field", IDENTIFYING, Extent::Token)
        .words("latitude,longitude,geolocation")
        .example("48.8584"),
];
