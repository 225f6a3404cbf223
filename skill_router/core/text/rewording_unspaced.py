"""What `rewording.py` needs to know of Chinese, Japanese, Korean and Thai."""

from __future__ import annotations

from skill_router.core.text.languages import unspaced

_PADDING = (
    *("能不能", "可不可以", "是不是", "要不要", "好不好", "ませんか", "もらえない", "くれない"),
    *("可以", "麻烦", "麻煩", "谢谢", "謝謝", "现在", "現在", "今天", "今日", "お願い", "下さい"),
    *("请", "請", "帮忙", "帮", "幫", "能否", "将", "私", "지금", "오늘", "제발", "부탁"),
)
_NEGATIONS = (
    *("不", "勿", "没", "沒", "无需", "禁止", "ない", "なくて", "ません", "やめ"),
    *("지 마", "지마", "지 말", "말고", "않", "안 ", "ไม่", "อย่า"),
)
# 别 is "don't", but also half of words such as 识别, "recognise".
_BEFORE_OTHER_BIE = "特分区區识識类類级級性个個告差辨"


def stems_with_portions(run: str) -> list[tuple[str, float]]:
    """Return each stem with its portion of a word. Pairs of characters bear no reordering."""
    for phrase in _PADDING:
        run = run.replace(phrase, " ")
    stems = []
    for piece in (piece for part in run.split() for piece in unspaced.pieces_of(part)):
        script = unspaced.script_of(piece[0])
        if script == unspaced.HAN:
            stems += [(character, 0.5) for character in piece]
        elif script == unspaced.THAI:
            stems += [(gram, 0.25) for gram in unspaced.grams_of(piece)]
        else:  # a Korean word changes at its end
            stems.append((piece[:2] if script == unspaced.HANGUL else piece, 1.0))
    return stems


def has_negation(clause: str) -> bool:
    for phrase in _PADDING:
        clause = clause.replace(phrase, " ")
    for at, character in enumerate(clause):
        if character in "别別" and (at == 0 or clause[at - 1] not in _BEFORE_OTHER_BIE):
            return True
    return any(mark in clause for mark in _NEGATIONS)
