"""The repository's issues, pull requests and people, and GitHub's rules for changing them."""

import re
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import wraps
from itertools import count

from .bare_repo import BareRepo
from .errors import ApiError, check_text, invalid, not_found
from .records import FORK_OWNER, Comment, Issue, Pull, Review

MARKDOWN_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)


def atomic(method):
    """Runs under the world's lock, after catching up with pushes to the bare repository."""

    @wraps(method)
    def locked(world, *args, **kwargs):
        with world.lock:
            world.notice_pushes()
            return method(world, *args, **kwargs)

    return locked


class World:
    def __init__(self, bare_repo_path, full_name, default_branch):
        self.repo = BareRepo(bare_repo_path)
        self.full_name = full_name
        self.owner = full_name.split("/")[0]
        self.default_branch = default_branch
        self.permissions = {"maintainer": "admin"}
        self.pusher = "maintainer"  # A bare repository does not say who pushed, or who deleted a branch.
        self.actions_may_open_pulls = True
        self.token_role = None  # A workflow's token has none. A person's is admin, write or read.
        self.rulesets, self.protection = [], None  # Reported, but not enforced.
        self.drafts_supported = True
        self.has_issues = True
        self.is_private = False
        self.lock = threading.RLock()
        self.ids = count(20_000_000_001)  # Real ids outgrew 32 bits.
        self._offset = timedelta()
        self._issues = {}
        self._pulls = {}
        self.releases = []
        self._deleted = set()
        self._last_number = 0
        self._seen_branches = {}
        self.asks_before_mergeable = 1
        self._mergeability_asked = Counter()

    @property
    def now(self):
        return datetime.now(UTC) + self._offset

    def stamp(self, when=None):
        return (when or self.now).astimezone(UTC).replace(microsecond=0)

    @atomic
    def advance(self, delta):
        self._offset += delta

    @property
    @atomic
    def issues(self):
        return self._issues

    @property
    @atomic
    def pulls(self):
        return self._pulls

    def is_collaborator(self, login):
        return self.permissions.get(login, "none") != "none"

    def head_owner(self, pull):
        if not pull.fork:
            return self.owner
        return FORK_OWNER if pull.author == self.owner else pull.author

    def find(self, number):
        """An issue or a pull request."""
        if number in self._pulls:
            return self._pulls[number]
        if number in self._deleted:
            raise ApiError(410, "This issue was deleted")
        if number not in self._issues:
            raise not_found()
        return self._issues[number]

    def _take_number(self, number=None):
        number = number or self._last_number + 1
        if number in self._issues or number in self._pulls or number in self._deleted:
            raise ValueError(f"#{number} is taken")
        self._last_number = max(self._last_number, number)
        return number

    @atomic
    def add_issue(
        self,
        title,
        body="",
        *,
        author="maintainer",
        labels=(),
        assignees=(),
        reactions=0,
        type=None,
        number=None,
        created_at=None,
    ):
        check_text("Issue", title=title, body=body)
        created_at = self.stamp(created_at)
        issue = Issue(
            number=self._take_number(number),
            title=title,
            body=body,
            author=author,
            labels=list(labels),
            assignees=list(assignees),
            reactions=reactions,
            type=type,
            created_at=created_at,
            updated_at=created_at,
        )
        self._issues[issue.number] = issue
        return issue

    @atomic
    def edit(self, number, **fields):
        item = self.find(number)
        if unknown := fields.keys() - vars(item).keys():
            raise TypeError(f"#{number} has no field {sorted(unknown)}")
        check_text("Issue", title=fields.get("title", item.title), body=fields.get("body"))
        if state := fields.pop("state", None):
            {"open": self.reopen, "closed": self.close}[state](number)
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}
        # Neither a reaction nor an edit that changes nothing counts as an update.
        if any(getattr(item, name) != value for name, value in fields.items() if name != "reactions"):
            item.updated_at = self.stamp()
        vars(item).update(fields)
        return item

    @atomic
    def close(self, number, by="maintainer", reason="completed"):
        item = self.find(number)
        if item.state == "open":
            item.state, item.closed_by = "closed", by
            item.state_reason = None if isinstance(item, Pull) else reason
            item.closed_at = item.updated_at = self.stamp()

    @atomic
    def reopen(self, number):
        item = self.find(number)
        if item.state == "open":
            return
        if isinstance(item, Pull):
            self._check_reopening(item)
        item.state, item.closed_at, item.updated_at = "open", None, self.stamp()
        if isinstance(item, Pull):
            self._follow_branches(item)
        else:
            item.state_reason = "reopened"

    def _check_reopening(self, pull):
        head = pull.head_sha if pull.fork else self._seen_branches.get(pull.head)
        if pull.merged:
            why = "The pull request has been merged."
        elif head is None:
            why = f"The {pull.head} branch has been deleted."
        elif not self.repo.contains(head, pull.head_sha):
            why = f"The {pull.head} branch was force-pushed or recreated."
        elif not pull.fork and self._has_open_pull(pull.head, pull.base):
            why = f"There is already an open pull request from {pull.head} to {pull.base}."
        else:
            return
        raise invalid("PullRequest", field="state", message=f"state cannot be changed. {why}")

    @atomic
    def delete_issue(self, number):
        del self._issues[number]
        self._deleted.add(number)

    @atomic
    def comment(self, number, body, author="maintainer"):
        item = self.find(number)
        if not body.strip():
            raise invalid("IssueComment", code="unprocessable", field="data", message="Body cannot be blank")
        check_text("IssueComment", body=body)
        item.updated_at = self.stamp()
        item.comments.append(Comment(next(self.ids), body, author, item.updated_at, item.updated_at))
        return item.comments[-1]

    @atomic
    def add_pull(self, head, title, body="", *, author="maintainer", fork=False, base=None, draft=False):
        """A fork's head is an empty commit of its own, whatever a branch of that name holds here."""
        base = base or self.default_branch
        check_text("Issue", title=title, body=body)
        if base not in self._seen_branches:
            raise invalid("PullRequest", code="invalid", field="base")
        if draft and not self.drafts_supported:
            raise invalid("PullRequest", message="Draft pull requests are not supported in this repository.")
        base_sha, now = self._seen_branches[base], self.stamp()
        if fork:
            head_sha = self.repo.commit(f"{base_sha}^{{tree}}", [base_sha], title, author, now)
        else:
            head_sha = self._proposable_head(head, base)
        pull = Pull(
            number=self._take_number(),
            title=title,
            body=body,
            author=author,
            head=head,
            head_sha=head_sha,
            base=base,
            base_sha=base_sha,
            fork=fork,
            draft=draft,
            created_at=now,
            updated_at=now,
        )
        self._pulls[pull.number] = pull
        self.repo.git("update-ref", f"refs/pull/{pull.number}/head", head_sha)
        return pull

    def _proposable_head(self, head, base):
        head_sha, base_sha = self._seen_branches.get(head), self._seen_branches[base]
        if head_sha is None:
            raise invalid("PullRequest", code="invalid", field="head")
        if self._has_open_pull(head, base):
            raise invalid("PullRequest", message=f"A pull request already exists for {self.owner}:{head}.")
        if self.repo.contains(base_sha, head_sha):
            raise invalid("PullRequest", message=f"No commits between {base} and {head}")
        if not self.repo.related(base_sha, head_sha):
            raise invalid("PullRequest", message=f"The {head} branch has no history in common with {base}")
        return head_sha

    def _has_open_pull(self, head, base):
        wanted = ("open", False, head, base)
        return any((pull.state, pull.fork, pull.head, pull.base) == wanted for pull in self._pulls.values())

    @atomic
    def review(self, number, state, body="", author="maintainer", remarks=()):
        pull = self._pulls[number]
        pull.updated_at = self.stamp()
        pull.reviews.append(Review(next(self.ids), state.upper(), body, author, pull.head_sha, pull.updated_at))
        pull.reviews[-1].remarks = tuple(remarks)
        pull.reviewers = [login for login in pull.reviewers if login != author]
        return pull.reviews[-1]

    def mergeable(self, pull):
        """None at the first asking for a pair of commits, which only starts GitHub working it out."""
        question = (pull.number, pull.base_sha, pull.head_sha)
        if pull.state == "open" and self._mergeability_asked[question] >= self.asks_before_mergeable:
            return self.repo.merged_tree(pull.base_sha, pull.head_sha) is not None
        self._mergeability_asked[question] += 1
        return None

    @atomic
    def merge(self, number, by="maintainer", delete_branch=True, *, squash=True):
        """Returns the new commit. A draft is first marked ready, as a person would have to."""
        pull = self._pulls[number]
        tree = pull.state == "open" and self.repo.merged_tree(pull.base_sha, pull.head_sha)
        if not tree:
            raise ApiError(405, "Pull Request is not mergeable")
        if squash:
            messages = self.repo.messages(pull.base_sha, pull.head_sha)
            message = "\n\n".join([f"{pull.title} (#{number})", *(f"* {text.strip()}" for text in messages)])
            sha = self.repo.commit(tree, [pull.base_sha], message, pull.author, self.stamp())
        else:
            message = f"Merge pull request #{number} from {self.head_owner(pull)}/{pull.head}\n\n{pull.title}"
            sha = self.repo.commit(tree, [pull.base_sha, pull.head_sha], message, by, self.stamp())
        self._mark_merged(pull, sha, by)
        self.repo.git("update-ref", f"refs/heads/{pull.base}", sha, pull.base_sha)
        if delete_branch and not pull.fork:
            self.repo.git("update-ref", "-d", f"refs/heads/{pull.head}")
        self.notice_pushes(by)
        return sha

    def _mark_merged(self, pull, sha, by):
        pull.merged, pull.draft, pull.merge_commit_sha = True, False, sha
        self.close(pull.number, by)
        if pull.base == self.default_branch:
            self._close_named_issues(MARKDOWN_CODE.sub(" ", pull.body or ""), by)

    def _close_named_issues(self, text, by):
        name = re.escape(self.full_name)
        reference = rf"(?:(?:{name})?#|GH-|https://github\.com/{name}/issues/)(\d+)"
        for number in re.findall(rf"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+{reference}\b", text):
            if int(number) in self._issues:
                self.close(int(number), by)

    def notice_pushes(self, by=None):
        before, self._seen_branches = self._seen_branches, self.repo.branches()
        if before == self._seen_branches:
            return
        for pull in self._pulls.values():
            if pull.state == "open":
                self._follow_branches(pull, by)
        old, new = before.get(self.default_branch), self._seen_branches.get(self.default_branch)
        if old and new and old != new:
            self._close_named_issues("\0".join(self.repo.messages(old, new)), by or self.pusher)

    def _follow_branches(self, pull, by=None):
        by = by or self.pusher
        head = pull.head_sha if pull.fork else self._seen_branches.get(pull.head)
        base = self._seen_branches.get(pull.base)
        if head is None or base is None:
            self.close(pull.number, by)
            return
        if (head, base) == (pull.head_sha, pull.base_sha):
            return
        if head != pull.head_sha:
            pull.head_sha, pull.updated_at = head, self.stamp()
            self.repo.git("update-ref", f"refs/pull/{pull.number}/head", head)
        if self.repo.contains(pull.base_sha, head):  # Reset, so that nothing is left to propose.
            self.close(pull.number, by)
        elif self.repo.contains(base, head):
            self._mark_merged(pull, base, by)
        else:
            pull.base_sha = base
