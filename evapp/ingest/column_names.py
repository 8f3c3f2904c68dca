"""The usual names of the columns that matter."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from evapp.ingest.options import ReadOptions

# For each role, groups of names, the surest first. Two columns from one group are ambiguous.
_USUAL = {
    "text": [
        "text",
        "body content contents abstract message fulltext full_text 正文 内容 內容 文本",
        "description abstract_note review review_text comment tweet sentence passage document "
        "question query narrative 描述 摘要 评论 評論 问题 問題",
    ],
    "title": ["title", "subject headline article_title document_title 标题 標題 题目 題目 主题"],
    "id": [
        "id",
        "_id doc_id docid document_id record_id ticket_id article_id review_id tweet_id query_id "
        "qid uuid 编号 編號 工单号",
        "identifier message_id pmid 序号 序號",
    ],
    "labels": [
        "labels",
        "label 标签 標籤",
        "category categories class intent queue subjects topic topics tag tags sentiment "
        "included label_included final_included 类别 類別 分类 分類",
    ],
}
USUAL = {role: [group.split() for group in groups] for role, groups in _USUAL.items()}
_ALL = {name for groups in USUAL.values() for group in groups for name in group}


@lru_cache(maxsize=1024)
def simplify(name: str) -> str:
    """`Ticket ID`, `ticket-id` and `ticketId` are all `ticket_id`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", "_", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def is_column(name: str, options: ReadOptions) -> bool:
    """Whether a cell is a usual or chosen name, and so a sign of a header."""
    if len(name) > 100:
        return False
    chosen = [*options.text_columns, options.title_column, options.id_column]
    chosen += [name for roles in options.known_columns for name in roles["text"]]
    simple = simplify(name)
    return simple in _ALL or any(
        simple == simplify(other) for other in [*chosen, *options.label_columns] if other
    )
