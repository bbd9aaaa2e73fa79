//! The rules that findings name, with their reasons.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DataKind, Severity, SinkKind};

/// One rule, as reports describe it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RuleInfo {
    pub id: String,
    /// The severity outside test code, unless the project sets another.
    pub severity: Severity,
    pub title: String,
    pub reason: String,
    pub alternative: String,
}

impl RuleInfo {
    pub fn is_of_line_mode(&self) -> bool {
        CATALOG.last().is_some_and(|line| line.id == self.id)
    }
}

#[derive(Deserialize)]
struct CatalogFile {
    class: Vec<Class>,
    sink: Vec<Sink>,
    line: RuleInfo,
}

#[derive(Deserialize)]
struct Class {
    id: String,
    severity: Severity,
    title: String,
    reason: String,
}

#[derive(Deserialize)]
struct Sink {
    kind: String,
    title: String,
    reason: String,
    alternative: String,
}

static CATALOG: LazyLock<Vec<RuleInfo>> = LazyLock::new(|| {
    let file: CatalogFile = toml::from_str(include_str!("../../rules/catalog.toml"))
        .expect("the tests parse the catalog");
    let pairs = file
        .class
        .iter()
        .flat_map(|class| file.sink.iter().map(move |sink| (class, sink)));
    let rules = pairs.map(|(class, sink)| RuleInfo {
        id: format!("{}-to-{}", class.id, sink.kind),
        severity: class.severity,
        title: format!("{} reaches {}", class.title, sink.title),
        reason: format!("{} {}", class.reason, sink.reason),
        alternative: sink.alternative.clone(),
    });
    rules.chain([file.line.clone()]).collect()
});

/// Every rule.
pub fn catalog() -> &'static [RuleInfo] {
    &CATALOG
}

/// The rule that this data breaks by reaching this sink. The catalog lists both in this order.
pub fn rule_for(data: DataKind, sink: SinkKind) -> &'static RuleInfo {
    let class = match data {
        DataKind::PatientId => 2,
        DataKind::Personal => 1,
        _ => 0,
    };
    &CATALOG[class * 4 + sink as usize]
}
