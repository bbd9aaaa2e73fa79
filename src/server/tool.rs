//! What a tool is, and how its arguments and results cross the protocol.

use std::pin::Pin;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::Call;
use crate::report::error_message;

/// Implemented by a tool's arguments, whose doc comment is the description that the model reads.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const TITLE: &str;
    const READ_ONLY: bool = true;
    /// The shape of `structuredContent`. Several clients show the model nothing else.
    type Output: JsonSchema;

    fn call(self, call: Call) -> impl Future<Output = Result<CallToolResult>> + Send;
}

type Answer = Pin<Box<dyn Future<Output = Result<CallToolResult>> + Send>>;

/// A tool with its types erased.
pub struct Entry {
    pub name: &'static str,
    pub describe: fn() -> model::Tool,
    pub invoke: fn(JsonObject, Call) -> Answer,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            describe: describe::<T>,
            invoke: |arguments, call| Box::pin(async { parse::<T>(arguments)?.call(call).await }),
        }
    }
}

fn describe<T: Tool>() -> model::Tool {
    let (input, description) = schema::<T>(SchemaSettings::draft2020_12());
    let (output, _) = schema::<T::Output>(SchemaSettings::draft2020_12().for_serialize());
    let annotations = ToolAnnotations::new()
        .read_only(T::READ_ONLY)
        .destructive(false)
        .open_world(false);
    model::Tool::new(T::NAME, description, input)
        .with_title(T::TITLE)
        .with_raw_output_schema(output)
        .with_annotations(annotations)
}

/// A type's schema and description. The schema has no references and no formats such as `uint64`,
/// which some clients reject.
fn schema<T: JsonSchema>(settings: SchemaSettings) -> (Arc<JsonObject>, String) {
    let settings = settings.with_transform(RestrictFormats::default());
    let settings = settings.with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("$schema");
    schema.remove("title");
    let description = schema.remove("description").unwrap_or_default();
    let description = description.as_str().unwrap_or_default().replace('\n', " ");
    (
        Arc::new(std::mem::take(schema.ensure_object())),
        description,
    )
}

/// Says which argument is wrong and what was expected, without repeating its value.
fn parse<T: Tool>(mut arguments: JsonObject) -> Result<T> {
    // Models often send null for an argument that they mean to leave out.
    arguments.retain(|_, value| !value.is_null());
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let message = error.inner().to_string();
        match message.rsplit_once(", expected ") {
            _ if message.starts_with("missing field") => anyhow!("{message}"),
            Some((_, names)) if message.starts_with("unknown field") => {
                anyhow!("unknown argument `{}`: expected {names}", error.path())
            }
            Some((_, expected)) => anyhow!("argument `{}`: expected {expected}", error.path()),
            None => anyhow!("argument `{}` is not valid", error.path()),
        }
    })
}

/// A result whose text is its structured content as JSON.
pub fn answer(output: &impl Serialize) -> Result<CallToolResult> {
    answer_with_text(output, [serde_json::to_string(output)?], false)
}

pub fn answer_with_text(
    output: &impl Serialize,
    texts: impl IntoIterator<Item = String>,
    is_error: bool,
) -> Result<CallToolResult> {
    let mut result = CallToolResult::success(texts.into_iter().map(ContentBlock::text).collect());
    // Through text, since a direct conversion would turn a confidence of 0.95 into 0.949999988.
    result.structured_content = Some(serde_json::from_slice(&serde_json::to_vec(output)?)?);
    result.is_error = Some(is_error);
    Ok(result)
}

/// A failure that the model can read and mend.
pub fn failure(error: &anyhow::Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(error_message(error))])
}
