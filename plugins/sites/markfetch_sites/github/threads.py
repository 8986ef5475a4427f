"""Issues and pull requests."""

import asyncio
from collections import defaultdict
from typing import Any

from markfetch import Document, code_block, escape_markdown
from markfetch_sites.github.api import Api
from markfetch_sites.writing import Comment, Writer, bold, counted, day, line_of

HUNK_LINES = 4
_ROLES = ("OWNER", "MEMBER", "COLLABORATOR")
_VERDICTS = {"APPROVED": "approved", "CHANGES_REQUESTED": "requested changes", "DISMISSED": "dismissed"}

Item = dict[str, Any]


async def issue(api: Api, number: str) -> Document:
    item = await api.json(f"/issues/{number}")
    if (item.get("pull_request") or {}).get("url"):  # The two share their numbers, and the site redirects.
        return await pull(api, number)
    comments = await api.all(f"/issues/{number}/comments", "comments", item.get("comments"))
    reason = (item.get("state_reason") or "").replace("_", " ")
    state = f"{item['state']} ({reason})" if reason else item["state"]
    writer = _opening(item, {"State": state})
    _add_comments(writer, comments)
    return _finished(writer, api, item, item["state"], len(comments))


async def pull(api: Api, number: str) -> Document:
    item = await api.json(f"/pulls/{number}")
    comments, reviews, remarks, changes = await asyncio.gather(
        api.all(f"/issues/{number}/comments", "comments", item.get("comments")),
        api.all(f"/pulls/{number}/reviews", "reviews"),
        api.all(f"/pulls/{number}/comments", "review comments", item.get("review_comments")),
        api.all(f"/pulls/{number}/files", "files", item.get("changed_files")),
    )
    draft = item.get("draft") and item["state"] == "open"
    state = "merged" if item.get("merged_at") else "draft" if draft else item["state"]
    facts: dict[str, object] = {
        "State": state,
        "Branch": f"{item['head']['label']} into {item['base']['ref']}",
        "Changes": f"{counted(item['changed_files'], 'file')}, +{item['additions']} -{item['deletions']}",
    }
    writer = _opening(item, facts)
    said = [review for review in reviews if review.get("body") or review["state"] in _VERDICTS]
    _add_comments(writer, sorted([*comments, *said], key=_moment))
    _add_remarks(writer, remarks)
    if changes:
        writer.heading(2, "Changed files", "files")
    for change in changes:
        sizes = f"+{change['additions']} -{change['deletions']}"
        writer.heading(3, line_of(escape_markdown(change["filename"]), change["status"], sizes))
        writer.add(
            code_block(change["patch"], "diff") if change.get("patch") else "No diff: binary, too large or unchanged."
        )
    return _finished(writer, api, item, state, len(comments) + len(remarks))


def _opening(item: Item, facts: dict[str, object]) -> Writer:
    writer = Writer(f"{item['title']} (#{item['number']})")
    writer.facts(
        {
            "Opened": f"{day(item['created_at'])} by {_login(item)}",
            **facts,
            "Closed": day(item.get("closed_at")),
            "Labels": ", ".join(label["name"] for label in item.get("labels") or ()),
            "Assignees": ", ".join(user["login"] for user in item.get("assignees") or ()),
            "Milestone": (item.get("milestone") or {}).get("title"),
        }
    )
    writer.post(item.get("body"), under=2)
    return writer


def _add_comments(writer: Writer, comments: list[Item]) -> None:
    for comment in comments:
        is_review = "state" in comment
        heading = line_of(
            f"{'Review' if is_review else 'Comment'} by {escape_markdown(_login(comment))}",
            comment.get("author_association") in _ROLES and comment["author_association"].lower(),
            day(_moment(comment)),
            _VERDICTS.get(comment.get("state", "")),
            counted((comment.get("reactions") or {}).get("+1") or None, "thumb up", "thumbs up"),
        )
        writer.heading(2, heading, f"{'pullrequestreview' if is_review else 'issuecomment'}-{comment['id']}")
        writer.post(comment.get("body"), under=2)


def _add_remarks(writer: Writer, remarks: list[Item]) -> None:
    """Comments on lines of the diff, each conversation under the lines that it is about."""
    conversations = defaultdict(list)
    for remark in remarks:
        conversations[remark.get("in_reply_to_id") or remark["id"]].append(remark)
    if conversations:
        writer.heading(2, "Review comments")
    for conversation in conversations.values():
        first = conversation[0]
        line = first.get("line") or first.get("original_line")
        writer.heading(3, line_of(escape_markdown(first["path"]), line and f"line {line}"))
        if hunk := first.get("diff_hunk"):
            writer.add(code_block("\n".join(hunk.split("\n")[-HUNK_LINES:]), "diff"))
        writer.tree(
            Comment(0, line_of(bold(_login(each)), day(_moment(each))), each["body"] or "", f"discussion_r{each['id']}")
            for each in conversation
        )


def _finished(writer: Writer, api: Api, item: Item, state: str, comments: int) -> Document:
    writer.notes += api.notes
    extra = {"state": state, "comments": comments}
    return writer.document(author=_login(item), published_date=day(item["created_at"]), extra=extra)


def _login(item: Item) -> str:
    return str((item.get("user") or {}).get("login", "ghost"))  # GitHub's own name for a deleted account.


def _moment(item: Item) -> str:
    return str(item.get("created_at") or item.get("submitted_at") or "")
