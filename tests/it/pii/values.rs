//! Values with a shape. The numbers are their issuers' published examples, or invented.

use phisweep::pii::{Detector, Kind, Label, checksum};
use serde_json::json;

use super::assert_redacts;

#[test]
fn checksums_accept_published_examples_and_reject_a_changed_digit() {
    type Check = fn(&str) -> bool;
    let examples: [(Check, &str); 11] = [
        (checksum::abn, "51 824 753 556"),
        (checksum::acn, "004 085 616"),
        (checksum::acn, "000 000 019"),
        (checksum::tfn, "123 456 782"),
        (checksum::medicare, "2123 45670 1"),
        (checksum::nhs, "943 476 5919"),
        (checksum::npi, "1234567893"),
        (checksum::dea, "AB1234563"),
        (checksum::luhn, "4111 1111 1111 1111"),
        (checksum::iban, "GB82 WEST 1234 5698 7654 32"),
        (checksum::iban, "DE89370400440532013000"),
    ];
    for (check, number) in examples {
        assert!(check(number), "{number}");
        let at = number.rmatch_indices(char::is_numeric).nth(3).unwrap().0;
        let digit = (number.as_bytes()[at] - b'0' + 1) % 10;
        let changed = format!("{}{digit}{}", &number[..at], &number[at + 1..]);
        assert!(!check(&changed), "{changed}");
    }
}

#[test]
fn identifiers() {
    assert_redacts(
        "«US_SSN 123-45-6789», «US_SSN 123–45–6789», SSN «US_SSN 078051120»
         «US_SSN 078051120» is my SSN
         MRN-«MRN 12345», MRN: «MRN A-0012345», mrn«MRN 778899», medical record number «MRN 00-12-34»
         ABN «AU_ABN 51 824 753 556», A.C.N. «AU_ACN 004085616», tax file number «AU_TFN 123 456 782»
         Medicare «MEDICARE 2123 45670 1», NHS number «NHS_NUMBER 943 476 5919»
         NPI «NPI 1234567893», DEA «DEA AB1234563», «MBI 1EG4-TE5-MK73»
         BSB «AU_BANK_ACCOUNT 062-000 Account 12345678»
         Account No: «AU_BANK_ACCOUNT 98765432», BSB: «AU_BANK_ACCOUNT 062 001»
         SWIFT code «SWIFT_BIC DEUTDEFF», pay «IBAN_CODE GB82 WEST 1234 5698 7654 32» today
         card «CREDIT_CARD 501800000009», «CREDIT_CARD 3782-822463-10005», paid with «CREDIT_CARD 4111111111111111»
         passport «AU_PASSPORT PA1234567», passport no. «PASSPORT 533401372»
         driver's licence «AU_DRIVER_LICENCE 12345678», license number «DRIVER_LICENCE D123-4567-8901»
         NINO «NATIONAL_ID QQ 12 34 56 C», member ID «INSURANCE_ID XJH123456789», see «ENGAGEMENT_CODE ENG-20417»
         engagement «ENGAGEMENT_CODE AUD-20417»
         from «IP_ADDRESS 203.0.113.7» and «IP_ADDRESS 2001:db8::8a2e:370:7334»
         write to «EMAIL_ADDRESS jo.o'neil+x@example.org», «EMAIL_ADDRESS zoë@example.org» or ?to=«EMAIL_ADDRESS jo%40example.org»",
    );
}

#[test]
fn innocent_numbers_stay() {
    assert_redacts(
        "invoice INV-20240001, total $1,234,567.89, journal 123456782, JNL-004512, ref 51824753556
         posted 12/03/2024, 2024-03-01 12:30:45, 14 March 2024, 1990-2005, born in 1975
         ABN 51 824 753 557, TFN 123 456 789, card 4111 1111 1111 1112, account 12345678
         version 1.2.3.4, 127.0.0.1, logo@2x.png, std::vec::Vec, +1234567.89, 0.123456789
         commit 3f9a8c7d6e5b4a39281706f5e4d3c2b1a0987654, id 550e8400-e29b-41d4-a716-446655440000
         DOB unknown, admitted 01/02/2020
         100 200 300 400 500 600",
    );
}

#[test]
fn birth_dates_in_every_spelling() {
    let dates = "01/01/1980|3/14/75|1975-03-14|14.03.1975|19750314|14-Mar-75|14MAR1975|March 14, 1975|\
                 14 March 1975|14th of March, 1975|Mar. 14 1975|1975/3/14|fourteenth of March 1975|\
                 1975-03-14T00:00:00Z";
    for label in [
        "DOB: ",
        "born on ",
        "date of birth is ",
        "D.O.B. ",
        "birth_date=",
    ] {
        for date in dates.split('|') {
            assert_redacts(&format!("{label}«DATE_OF_BIRTH {date}», and so on"));
        }
    }
}

#[test]
fn phones_of_any_country() {
    let phones = "555-867-5309|(555) 867 5309|555.867.5309|+1 (555) 867-5309|1-800-555-0199 x12|+61 491 570 156|\
                  (02) 5550 1234|0491 570 156|020 7946 0958|+44 (0)20 7946 0958|+33 1 99 00 12 34|01 99 00 12 34|\
                  +4930901820|030/23125123|+91 98765 43210";
    for phone in phones.split('|') {
        assert_redacts(&format!("try «PHONE_NUMBER {phone}» first"));
    }
    assert_redacts(
        "phone: «PHONE_NUMBER 5558675309», «PHONE_NUMBER 5558675310»
         call me on «PHONE_NUMBER 5550 1234»
         «PHONE_NUMBER 5550 1234» (mobile)
         «PHONE_NUMBER 555-867-5309» «PHONE_NUMBER 555-867-5310»",
    );
}

#[test]
fn credentials() {
    // Joined here, so that no secret scanner takes this file for a leak.
    for prefix in [
        "AKIA", "ghp_", "xoxb-", "sk_live_", "sk-ant-", "AIza", "hf_",
    ] {
        assert_redacts(&format!("use «CREDENTIAL {prefix}0000EXAMPLE0000EXAMPLE»."));
    }
    assert_redacts(
        r#"«CREDENTIAL eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln» expired
           Authorization: Bearer «CREDENTIAL abc123def456ghi789»
           url «CREDENTIAL postgres://app:s3cret@db.example:5432/x», not https://example.org:8080/a
           DB_PASSWORD=«CREDENTIAL hunter2» PGPASSWORD=«CREDENTIAL abc123» psql --password «CREDENTIAL xyz789»
           {"password": "«CREDENTIAL correct horse»", "token": "${TOKEN}"}
           server=x;password=«CREDENTIAL Abc123!»;pooling=true
           the password is «CREDENTIAL hunter2», and the password is required
           key «CREDENTIAL -----BEGIN EC PRIVATE KEY-----⏎AAAA⏎BBBB⏎-----END EC PRIVATE KEY-----» ends
           cut «CREDENTIAL -----BEGIN PRIVATE KEY-----⏎AAAA»
           max_token=4096, password: required, npm_config_registry_address, bearer authentication"#,
    );
}

#[test]
fn a_header_or_key_labels_a_bare_value() {
    let examples = [
        ("TFN", "123456782", Some(Kind::AuTfn)),
        ("Journal", "123456782", None),
        ("Journal No", "ENG-20417", None),
        ("id", "4111111111111111", None),
        ("Card Number", "4111111111111111", Some(Kind::CreditCard)),
        ("patientSSN", "078051120", Some(Kind::UsSsn)),
        (
            "Date of Birth (dd/mm/yyyy)",
            "01/02/1980",
            Some(Kind::DateOfBirth),
        ),
        ("birthDate", "March 3, 1980", Some(Kind::DateOfBirth)),
        ("Date", "01/02/1980", None),
        ("telecom.0.value", "5558675309", Some(Kind::PhoneNumber)),
        ("phone_type", "5558675309", None),
        ("name.0.family", "green", Some(Kind::Person)),
        ("Surname", "N/A", None),
        ("Name", "Cash at bank", None),
        ("Name", "Priya Nair", Some(Kind::Person)),
        ("Name", "王伟", Some(Kind::Person)),
        ("Name", "NaN", None),
        ("Address", "Rear shed, Yass NSW 2582", Some(Kind::AuAddress)),
        ("Place", "ward", None),
        ("Engagement", "AUD-20417", Some(Kind::EngagementCode)),
        ("BIC", "DEUTDEFF", Some(Kind::SwiftBic)),
    ];
    for (header, cell, expected) in examples {
        let found = Detector::default().detect_labelled(cell, Label::of(header));
        let found: Vec<_> = found.iter().map(|span| (span.kind, span.range())).collect();
        let expected = Vec::from_iter(expected.map(|kind| (kind, 0..cell.len())));
        assert_eq!(found, expected, "{header}");
    }
}

#[test]
fn a_table_or_record_inside_a_text_labels_its_values() {
    assert_redacts(
        r#"journal,surname,tfn⏎123456782,«PERSON green»,«AU_TFN 876543210»⏎⏎2,"«PERSON day, jr»",⏎
           see:⏎| id | dob |⏎|---|---|⏎| 1 | «DATE_OF_BIRTH 1980-01-02» |⏎sent 1990-01-02
           {"family": "«PERSON green»", "given": [⏎"«PERSON hope»", "«PERSON may»"], "use": "official"}
           <lastName>«PERSON green»</lastName><ssn>«US_SSN 078051120»</ssn>"#,
    );
}

#[test]
fn a_suggestion_has_the_documented_shape() {
    let suggestion =
        Detector::default().suggest("Patient John Doe (MRN-12345), DOB: 01/01/1980", false);
    let expected = json!({
        "redacted": "Patient [NAME] ([MRN]), [DOB]",
        "detected": [
            {"type": "mrn", "confidence": 0.9, "start": 18, "end": 27},
            {"type": "dob", "confidence": 0.85, "start": 30, "end": 45},
            {"type": "name", "confidence": 0.8, "start": 8, "end": 16},
        ],
    });
    assert_eq!(json!(suggestion), expected);
}

#[test]
fn a_suggestion_shows_values_only_when_asked_and_counts_utf16_units() {
    let text = "😀 born 3/14/75";
    let expected = json!({
        "original": text,
        "redacted": "😀 [DOB]",
        "detected": [{"type": "dob", "confidence": 0.85, "start": 3, "end": 15, "value": "born 3/14/75"}],
    });
    assert_eq!(json!(Detector::default().suggest(text, true)), expected);
}

#[test]
fn a_found_value_is_masked_wherever_else_it_stands() {
    let redacted = Detector::default()
        .suggest("MRN: 48213. See chart/48213, not 148213.", false)
        .redacted;
    assert_eq!(redacted, "[MRN]. See chart/[MRN], not 148213.");
    assert_redacts("TFN «AU_TFN 123456782». We filed «AU_TFN 123456782» today.");
}
