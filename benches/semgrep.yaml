# One small taint rule, for timing only: ripgrep's seven words, into a call with a telling name.
rules:
  - id: sensitive-name-to-sink
    mode: taint
    languages: [typescript, javascript, python, go, java, kotlin, csharp, ruby, php]
    severity: ERROR
    message: A sensitive name reaches a sink
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: $NAME
              - pattern: $OWNER.$NAME
          - metavariable-regex:
              metavariable: $NAME
              regex: (?i)\$?\w*(patient|diagnosis|dob|ssn|mrn|birthdate|medicalrecord)\w*$
    pattern-sinks:
      - patterns:
          - pattern: $CALLEE(...)
          - metavariable-regex:
              metavariable: $CALLEE
              regex: (?i)[\w.$>-]*(console|log|print|sentry|track|completions|messages)
