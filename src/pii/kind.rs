//! The types of value, and where one stands in a text.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::checksum;

/// What a value looks like beside its label.
pub(super) enum Shape {
    /// Groups of digits, this many in all.
    Digits(RangeInclusive<usize>),
    /// Groups of digits that pass this check.
    Checked(fn(&str) -> bool),
    /// This many letters and digits, close to the label.
    Code(RangeInclusive<usize>),
    /// Code in `values` or `words` finds it.
    Own,
}

macro_rules! kinds {
    ($($variant:ident $name:literal $confidence:literal, $shape:expr, $labels:literal;)*) => {
        /// A type of personal value. Where two overlap, the earlier one here names the whole.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Kind {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name that users see, such as `EMAIL_ADDRESS`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// How far a match of this type can be trusted, from 0 to 1.
            pub fn confidence(self) -> f64 {
                match self { $(Self::$variant => $confidence,)* }
            }

            pub(super) fn shape(self) -> Shape {
                use Shape::*;
                match self { $(Self::$variant => $shape,)* }
            }

            /// The headers, keys and words that announce a value, with `_` inside a phrase.
            pub(super) const fn labels(self) -> &'static str {
                match self { $(Self::$variant => $labels,)* }
            }
        }
    };
}

// The variant, its name and its confidence; its shape; its label words.
kinds! {
    Credential "CREDENTIAL" 0.9, Own,
        "password passwd pwd passphrase passcode secret api_key secret_key access_key
        private_key account_key signing_key encryption_key secret_key_base access_token auth_token api_token
        refresh_token session_token bearer_token id_token token db_pass smtp_pass";
    EmailAddress "EMAIL_ADDRESS" 0.7, Own, "email emails email_address email_addr";
    KnownEntity "KNOWN_ENTITY" 1.0, Own, "";
    IbanCode "IBAN_CODE" 0.95, Own, "iban";
    CreditCard "CREDIT_CARD" 0.9, Own,
        "card cards credit_card debit_card cc ccn pan visa mastercard amex maestro";
    UsSsn "US_SSN" 0.95, Digits(9..=9), "ssn ssns social_security soc_sec itin ss_number ss_no";
    Mrn "MRN" 0.9, Own,
        "mrn mrns medical_record med_rec patient_id patient_number patient_no patient_num
        patient_identifier pat_id pt_id chart_number chart_no hospital_number hospital_no health_record
        ur_number ur_no";
    Npi "NPI" 0.95, Checked(checksum::npi), "npi national_provider";
    Dea "DEA" 0.9, Own, "dea";
    Mbi "MBI" 0.9, Own, "mbi medicare_beneficiary";
    NhsNumber "NHS_NUMBER" 0.95, Checked(checksum::nhs), "nhs";
    Medicare "MEDICARE" 0.95, Checked(checksum::medicare), "medicare medicare_card";
    AuAbn "AU_ABN" 0.95, Own, "abn australian_business";
    AuAcn "AU_ACN" 0.95, Own, "acn australian_company";
    AuTfn "AU_TFN" 0.95, Checked(checksum::tfn), "tfn tax_file";
    AuBankAccount "AU_BANK_ACCOUNT" 0.85, Digits(5..=10), "";
    BankAccount "BANK_ACCOUNT" 0.75, Own,
        "bank_account bank_acct bank_acc checking_account savings_account routing sort_code";
    SwiftBic "SWIFT_BIC" 0.85, Own, "swift bic";
    AuPassport "AU_PASSPORT" 0.85, Own, "";
    Passport "PASSPORT" 0.8, Own, "passport";
    AuDriverLicence "AU_DRIVER_LICENCE" 0.75, Own, "";
    DriverLicence "DRIVER_LICENCE" 0.75, Own,
        "driver_licence driver_license drivers_licence drivers_license driving_licence
        driving_license licence licence_number licence_no license_number license_no dl dln";
    NationalId "NATIONAL_ID" 0.8, Own,
        "national_id national_identity national_insurance nino ni_number social_insurance
        sin_number tax_id tax_number taxpayer_id taxpayer_identification ein ird ppsn pps_number aadhaar nric
        ihi nhi identity_card id_card";
    InsuranceId "INSURANCE_ID" 0.75, Code(5..=20),
        "member_id member_number member_no subscriber_id subscriber_number policy_number
        policy_no insurance_id insurance_number medicaid health_plan_id beneficiary_id health_card";
    DateOfBirth "DATE_OF_BIRTH" 0.85, Own,
        "dob born birth birthdate birthday date_of_birth birth_dt bday date_born";
    IpAddress "IP_ADDRESS" 0.85, Own, "ip ip_address ip_addr remote_addr remote_address";
    PhoneNumber "PHONE_NUMBER" 0.75, Own,
        "phone phones telephone tel ph mobile mob cell cellphone fax facsimile telecom
        landline msisdn whatsapp pager contact_number contact_no callback_number telefon telefono";
    AuAddress "AU_ADDRESS" 0.85, Own, "";
    StreetAddress "STREET_ADDRESS" 0.8, Own,
        "address addr addresses street street_name address_line residence";
    EngagementCode "ENGAGEMENT_CODE" 0.6, Own, "engagement";
    Person "PERSON" 0.8, Own,
        "first_name last_name full_name middle_name given_name given_names family_name surname
        forename forenames maiden_name legal_name preferred_name nickname christian_name fname lname first_nm
        last_nm name_given name_family name_text name_first name_last name_middle patient_name pt_name pat_name
        person_name member_name employee_name staff_name contact_name doctor_name physician_name
        practitioner_name clinician_name nurse_name guardian_name guarantor_name subscriber_name insured_name
        spouse_name mother_name mothers_name father_name fathers_name parent_name child_name student_name
        resident_name applicant_name holder_name cardholder cardholder_name name_on_card manager_name
        director_name next_of_kin emergency_contact contact_person patient_display subject_display";
    Organization "ORGANIZATION" 0.7, Own,
        "company company_name employer employer_name organization organisation
        organization_name organisation_name business_name trading_name vendor_name supplier_name";
    Location "LOCATION" 0.7, Own,
        "city town suburb city_name county birthplace place_of_birth hometown locality";
}

impl Kind {
    /// Whether this is a person, an organisation or a place, which no shape or checksum confirms.
    pub fn is_name(self) -> bool {
        matches!(self, Self::Person | Self::Organization | Self::Location)
    }

    pub(super) fn at(self, range: Range<usize>) -> Span {
        Span {
            kind: self,
            start: range.start,
            end: range.end,
            confidence: self.confidence() as f32,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl JsonSchema for Kind {
    fn schema_name() -> Cow<'static, str> {
        "ValueType".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
        json_schema!({ "type": "string", "enum": names })
    }
}

/// Where a value stands, in bytes. It never holds the value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    pub confidence: f32,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// Sorts spans and joins those that overlap, so that no part of either is left out.
pub(super) fn merge(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
            if next.kind < kept.kind {
                (kept.kind, kept.confidence) = (next.kind, next.confidence);
            }
        }
        overlaps
    });
}
