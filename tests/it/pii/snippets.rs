//! Masked windows of source code, and masked paths.

use phisweep::pii::{CodeFacts, Detector, mask_source_path};

use super::assert_masks;

fn snippet(code: &str, focus: usize) -> String {
    Detector::default().snippet(code.as_bytes(), 0..code.len(), focus)
}

fn assert_snippets(examples: &str) {
    assert_masks(examples, |code| snippet(code, 0), ["[", "]"]);
}

#[test]
fn a_literal_given_to_a_sensitive_name_is_masked() {
    assert_snippets(
        r##"logger.info("saving", patient_name="«NAME zed quux»", count=3)
            console.log({ "dob": '«DOB 1980-01-01»', status: "ok", ssn: row["ssn"] });
            Rails.logger.info(:ssn => «SSN 123456789», :mode => "fast")
            p.setMrn(«MRN 12345»); p.setName("«NAME zed»"); logger.info("saved {}", p.getMrn());
            if (patient.name === "«NAME zed»" || "«NAME quux»" == patient.lastName) log("match")
            if (patient.getMrn().equals("«MRN ab»")) log("match")
            const patientName: string = `«NAME zed quux»`; console.log(patientName)
            var ssn string = "«SSN x»"; log.Printf("ssn=%s", ssn)
            dob = date(«DOB 1980», «DOB 1», «DOB 2»); logger.info("dob %s", dob)
            map.put("diagnosis", "«CLINICAL type 2 diabetes»"); log.info("done {}", map)
            row["diagnosis"] = '«CLINICAL flu»'; $patient->diagnosis ??= '«CLINICAL flu»';
            log.info("{\"patient_name\": \"«NAME zed quux»\", \"x\": 1}")
            track("viewed", { name: "page_view", patient: { a: "«VALUE zed»", age: «VALUE 44» }, page: "home" })
            fn f<'a>(x: &'a str) { let patient_name = String::from(r#"«NAME z"q»"#); }
            s.replace(/'/g, ""); console.log({patient_name:'«NAME zed quux»'})
            patient_name = x ? "«NAME zed»" : "«NAME quux»"; log(patient.ssn == null ? "no" : "has one")
            val event = mapOf("mrn" to "«MRN ab»", "screen" to "home")
            logger.info("diagnosis: «CLINICAL asthma», ward 4")
            log(x) // was patient_name = "«NAME zed quux»""##,
    );
}

#[test]
fn a_literal_that_fills_in_a_labelled_message_is_masked() {
    assert_snippets(
        r#"logger.info("dob=%s mrn=%s id=%s", dob, "«VALUE A1234»", i)
           logger.info("diagnosis=%s dob=%s", "«VALUE lupus»", dob)
           print("diagnosis={}".format("«CLINICAL lupus»"), ssn)
           print("diagnosis: " + "«CLINICAL lupus»", ssn)
           print("has diagnosis %s" % "«CLINICAL lupus»", row["ward"]); print("done")
           log.Info("Diagnosis {Code} saved", "«CLINICAL lupus»")
           logger.info("mode=%s of %s", "fast", ssn)
           console.log(`we set dob ${dob} today`, "saved")"#,
    );
}

#[test]
fn defaults_and_branches_of_a_sensitive_name_are_masked() {
    assert_snippets(
        r#"log(patient.diagnosis ?? "«CLINICAL flu»", mode || "fast", patient.name || "unknown")
           log(`got ${row.diagnosis || "«CLINICAL flu»"}`, { diagnosis: ok && "«CLINICAL flu»" })
           print(row.diagnosis or "«CLINICAL flu»", "done")
           print(diagnosis="«CLINICAL flu»" if ill else "«CLINICAL gout»", mode="fast")
           logger.info(patient_name: %q(«NAME zed (z) quux»), mode: "fast")"#,
    );
}

#[test]
fn a_value_that_goes_on_over_lines_is_masked_whole() {
    for code in [
        "log({ diagnosis: ill\n ? 'quux'\n : 'quux', mode: 'fast' })",
        "log({ diagnosis: 'quux'\r\n + 'quux', mode: 'fast' })",
        "log({ diagnosis: row.x\n ?? 'quux', mode: 'fast' })",
        "log(ssn, #was diagnosis: quux\n mode='fast')",
        "log(diagnosis='quux'\n 'quux', mode='fast')",
        "error_log(<<<END\n Maria Gonzalez has {$patient->diagnosis}\n END, 'fast');",
    ] {
        let shown = snippet(code, 0);
        assert!(
            !shown.contains("quux") && !shown.contains("Gonzalez"),
            "{shown}"
        );
        assert!(shown.contains("'fast'"), "{shown}");
    }
}

#[test]
fn the_callers_own_names_are_sensitive_too() {
    let is_listed = |name: &[u8]| name.eq_ignore_ascii_case(b"labPanel");
    let facts = CodeFacts {
        is_listed: &is_listed,
        ..CodeFacts::default()
    };
    assert_masks(
        r#"log({ labPanel: "«VALUE zed»", mode: "fast" }, row.labPanel == "«VALUE zed»")
           log(row.setLabPanel("«VALUE zed»"), row.setMode("fast"))"#,
        |code| Detector::default().snippet_with(code.as_bytes(), 0..code.len(), 0, facts),
        ["[", "]"],
    );
}

#[test]
fn values_and_people_in_literals_and_comments_are_masked() {
    assert_snippets(
        "console.log(`Patient «NAME John Doe» has SSN «SSN 123-45-6789»`); // seen by «NAME Maria Gonzalez»
         logger.info('%s', '«NAME Ada Okafor»', '«EMAIL jo@example.org»', '«PHONE 555-867-5309»')",
    );
}

#[test]
fn ordinary_code_and_messages_stay_readable() {
    assert_snippets(
        r#"logger.info(f"Patient {patient.name} has diagnosis {diagnosis}")
           logger.error("Failed to load Patient record from Epic FHIR API", patient, err)
           logger.info("Patient: " + patient.getName() + " was admitted")
           console.log("Patient SSN:", patient.ssn, "processed OK", JSON.stringify(patient, null, 2))
           patient_logger.info("starting sync", patient.dob)
           if (patients.length > 10) logger.warn("Max depth for Bill ID {0}", JohnSmith.patient)
           log.warn("Invalid patient ID '" + hl7PersonId + "'")"#,
    );
}

#[test]
fn a_call_over_several_lines_is_shown_on_one() {
    let code = "  log(\r\n    patient_name=\r\n      'zed quux',\r\n    mode='x',\r\n  )\r\n";
    assert_eq!(snippet(code, 2), "log( patient_name= '[NAME]', mode='x', )");
}

#[test]
fn bytes_that_are_not_utf8_do_not_hide_a_value() {
    let code = b"log('\xff 123-45-6789', dob='\xe9t\xe9')";
    let shown = Detector::default().snippet(code, 0..code.len(), 0);
    assert_eq!(shown, "log('? [SSN]', dob='[DOB]')");
}

#[test]
fn no_edge_of_the_window_cuts_a_value() {
    let long = format!("patient_name='{}'", "zzq ".repeat(600));
    let key = format!(
        "k('-----BEGIN PRIVATE KEY-----{}-----END PRIVATE KEY-----')",
        "zzq\\n".repeat(400)
    );
    for value in [
        "f('987-65-4399')",
        "f('zzq.zzq@zzq.org')",
        "ssn=987654399",
        &long,
        &key,
    ] {
        for distance in (0..260).step_by(3) {
            let gap = "x;".repeat(distance / 2) + &" ".repeat(distance % 2);
            let lead = format!("{}{value};{gap}", "a=b;".repeat(100));
            let code = format!(
                "{lead}logger.info(patient);{gap}{value};{}",
                "a=b;".repeat(100)
            );
            let shown = snippet(&code, lead.len());
            assert!(shown.contains("logger.info(patient)"), "{shown}");
            assert!(!shown.contains(['z', 'q', '9']), "{shown}");
            assert!(
                shown.starts_with('…') && shown.chars().count() < 270,
                "{shown}"
            );
        }
    }
}

#[test]
fn dates_and_long_numbers_need_no_label() {
    assert_snippets(
        r#"log(p, «NUMBER 4839201», "«NUMBER A483920»", «NUMBER 483_920_117», "«NUMBER 483 920 117»", «NUMBER 0048300»)
           log(p, "«NUMBER 3f2b8c1e-9d4a-4e7b-8c21-5a6f0e9d1b33»", -«NUMBER 33.8688», "rows/«NUMBER 48392»")
           log(p, "«DATE 1980-03-04»", '«DATE 3/4/80»', "«DATE 04.03.1980»", "«DATE 2024-03-04T10:30:00Z»")
           log(p, "seen «DATE 4 March 1980» and «DATE Mar 4th, 1980», «DATE 04-MAR-80», in «DATE March 1980»")
           log(p, new Date(«DATE 1980, 2, 4»), LocalDate.of(«DATE 1980, Month.MARCH, 4»)) // «NUMBER 19800304»
           log(p, date(year=«DATE 1980, month=3, day=4»))
           log(p, 404, "v1.2.3", rows[10], { timeout: 30000, max: 4096, rate: 0.00025, big: 1_000_000 }, sha256(x))
           log(p, "5 markers, decode 12", f(10, 20, 30), "gpt-4o")"#,
    );
}

#[test]
fn ruby_symbols_are_literals() {
    assert_snippets(
        r#"logger.info(diagnosis: :«CLINICAL hiv_positive», :diagnosis => :«CLINICAL gout», mode: :fast)
           logger.info(params[:patient], A::B) if patient.diagnosis == :«CLINICAL gout»
           logger.info(diagnoses: %i[«CLINICAL gout flu»], patient_name: %(«NAME zed quux»), mode: :fast)
           logger.info("ssn: %(x)s", values)"#,
    );
}

#[test]
fn a_source_path_loses_only_what_is_surely_a_value() {
    assert_masks(
        "cases/«US_SSN 123-45-6789»/load_«US_SSN 123_45_6789».py
         seeds/«EMAIL_ADDRESS jo.bloggs@example.org».test.ts
         «EMAIL_ADDRESS jo@clinic.co.uk»/«EMAIL_ADDRESS al@example.com»_seed.go
         fix/mrn-«MRN 4839201»/dob_«DATE_OF_BIRTH 1980-03-04»/«PHONE_NUMBER 555-867-5309».rb
         src/MariaGonzalez/PatientSsn.java
         db/migrate/20240301120000_add_ssn.rb
         db/20240301120000_phone_numbers.rb/0012_patient_mrn_20240301.py/patient_id_1709294400000.ts
         routes/+page@app.svelte/index@side.client.ts/@acme/ui@2.10.1/jquery@3.min.js
         pkg/yaml@v3.0.1-rc.io/CVE-2021-44228/10.20.30.40/V2024_03_01__init.java/ENG-20417.ts",
        |path| mask_source_path(path).into(),
        ["<", ">"],
    );
}
