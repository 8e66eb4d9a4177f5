"""The commands as `--help` lists them. Importing every command for its summary would take a second."""

STEERING = "Steer (also as /dawnpatrol comments)"
GROUPS = {
    "Start": {
        "demo": "Run real mornings on a scratch project.",
        "backtest": "Show what it would have done with a repository's recent CI.",
        "init": "Write the config and the heartbeat, and list what is left to do.",
        "doctor": "Check the set-up, and say how to fix it.",
        "completion": "Print the script that completes commands, flags and routines' names.",
    },
    "Triage": {
        "triage": "Read CI and issues, rank the findings, and open lanes for the top few.",
        "lanes": "List the lanes, and reap the finished ones.",
        "report": "Write one HTML page: what needs a person, findings, lanes, routines and trends.",
        "replay": "Repeat a CI job here, or list the jobs that can be repeated.",
        "verify": "Prove that a patch fixes a failing test.",
        "flaky": "List the flaky tests, or find out why one fails.",
        "explain": "Say what failed in a CI log or a test report.",
        "duplicates": "Suggest which open issues repeat older ones.",
    },
    "Routines": {
        "run": "Run one routine now: .github/routines/NAME.md, or triage.",
        "eval": "Run the cases saved beside a routine, and report passes, time and cost.",
        "runs": "List the runs of all routines or of one, newest first.",
        "tick": "Run the routines that are due, and retry deliveries.",
        "loop": "Repeat a task in this terminal: a routine, a /skill, a prompt or a command.",
        "tasks": "List the tasks of this clone's loops, or cancel one.",
        "approve": "Approve an output, or list those that wait.",
        "subjects": "Show where each subject's job stands, or cancel one.",
        "deliver": "Send everything that is approved or undelivered, ignoring back-off.",
    },
    STEERING: {
        "go": "Give findings a lane on the next run, and trust their issues as last read.",
        "retry": "Work on stalled, vetoed or ignored findings again.",
        "snooze": "Set findings aside for a time.",
        "ignore": "Set findings aside for good, also if they return.",
        "join": "Make several findings one.",
        "split": "Take an issue out of the finding that it was joined with.",
        "pause": "Stop all triage until `resume`.",
        "resume": "End a pause.",
    },
    "For workflows": {
        "job": "Jobs with separate privileges.",
    },
}
SUMMARIES = {name: summary for group in GROUPS.values() for name, summary in group.items()}
