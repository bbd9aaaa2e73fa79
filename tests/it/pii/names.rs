//! People, organisations, places and addresses. All are invented or are public places.

use phisweep::pii::{Aliases, Detector};

use super::{assert_masks, assert_redacts};

#[test]
fn names_in_any_case() {
    assert_redacts(
        "«PERSON Priya Nair» of «ORGANIZATION Brightwater Holdings Pty Ltd» flew to «LOCATION Adelaide».
         please ask «PERSON priya nair» to ring back
         SIGNED BY «PERSON PRIYA NAIR»
         Dr. «PERSON Okafor» and Mrs «PERSON Green» saw «PERSON Siobhán O'Brien» and «PERSON Mohammed Al-Farsi».
         Patient Name: «PERSON Zebulon Quartermaine»   Sex: M
         Patient «PERSON Will Young» left.
         My name is «PERSON Hope».",
    );
}

#[test]
fn headings_terms_and_logs_stay() {
    assert_redacts(
        "Accounts Payable
         http://terminology.hl7.org/CodeSystem/v3-ActCode
         Depreciation - Motor Vehicles
         Patient Education Materials
         The patient was given Lisinopril 10 mg for Type 2 Diabetes Mellitus and Crohn's disease.
         ERROR org.apache.kafka.common Failed to send: Connection refused
         We drove 3 miles down the road, a 5 minute drive. Page 3 of 10.
         2 Atorvastatin 40, 1 Metformin 500",
    );
}

#[test]
fn addresses() {
    assert_redacts(
        "«AU_ADDRESS Unit 5, 12 Harbour Street, Sydney NSW 2000». It is near the water.
         «AU_ADDRESS Level 3/100 George St, Parramatta NSW 2150» is the office.
         Send it to «AU_ADDRESS PO Box 123, Hobart TAS 7001» today.
         She lives at «STREET_ADDRESS 221B Baker Street, London NW1 6XE» now.
         «STREET_ADDRESS 350 5th Ave⏎Suite 200⏎New York, NY 10118-0110»
         «STREET_ADDRESS 24 Sussex Drive, Ottawa, ON K1M 1M4»; then on.
         it is «STREET_ADDRESS 17 elm street, springfield»
         Use «STREET_ADDRESS Hauptstraße 12, 10115 Berlin» or «STREET_ADDRESS 12 rue de la Paix, 75002 Paris, France».
         or «STREET_ADDRESS Calle Mayor 5, 28013 Madrid»
         «STREET_ADDRESS PSC 1234, Box 5678⏎APO AE 09012»
         We met at «STREET_ADDRESS the corner of George Street and Park Street» today.",
    );
}

#[test]
fn file_and_sheet_names() {
    assert_masks(
        "data/«PERSON Priya_Nair»_discharge.pdf
         exports/«PERSON priya-nair»-2024.csv
         «PERSON JohnSmith»_labs.xlsx
         ssn_«US_SSN 123-45-6789».txt
         MRN«MRN 12345678»_scan.pdf
         /home/runner/app/src/main.rs
         General Ledger
         README.md
         j.pdf
         patientBirthDate",
        |name| Detector::default().mask_name(name),
        ["<", ">"],
    );
}

#[test]
fn names_that_mask_alike_stay_distinguishable() {
    let mut aliases = Aliases::default();
    let names = [
        "Priya Nair.pdf",
        "Ada Okafor.pdf",
        "Priya Nair.pdf",
        "memo.pdf",
    ];
    let masked = names.map(|name| aliases.distinct(name, Detector::default().mask_name(name)));
    assert_eq!(
        masked,
        [
            "<PERSON>.pdf",
            "<PERSON>.pdf #2",
            "<PERSON>.pdf",
            "memo.pdf"
        ]
    );
}

#[test]
fn an_address_ends_before_the_date_and_the_greeting_of_a_letter() {
    assert_redacts(
        "«AU_ADDRESS 12 King St, Newtown NSW 2042» 18⏎ July 2025⏎Dear Ms «PERSON Okafor»,⏎Thanks.
         «AU_ADDRESS 12 King St, Newtown NSW 2042» 18 July 2025 Dear Ms «PERSON Okafor», thanks
         «AU_ADDRESS 12 King St⏎Newtown NSW 2042⏎Australia»⏎Ms «PERSON Ada Okafor»
         «STREET_ADDRESS 4 High Street⏎Leeds⏎LS1 4AP»⏎2025-07-18⏎Dear Sir
         «STREET_ADDRESS 12 King St, Newtown»⏎July 2025⏎Thanks.",
    );
}
