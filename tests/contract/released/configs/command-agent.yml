agent: {command: ./fix.sh, sandbox: false, env: MODEL_KEY}
report_to: [{desktop: true}, {issue: new}]
