from lanes.agents import agent_for
from state.config.project import AgentSettings

KEYS = {"claude": "dummy-anthropic-key", "codex": "dummy-openai-key"}
GITHUB_TOKEN = "dummy-github-credential"


def run_agent(workdir, *, brief="Make x two.", dollars=2, seconds=60, read_only=False, **settings):
    agent = agent_for(AgentSettings(**settings))
    return agent.run(workdir, brief, dollars=dollars, seconds=seconds, read_only=read_only)
