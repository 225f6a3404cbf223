"""Cut Chinese, Japanese, Korean and Thai text at its cues, which no spaces set apart."""

from __future__ import annotations

from skill_router.core.text.words import is_unspaced

# Each is cut free wherever it stands. The senses are those of `cues.py`.
_CUES = {
    "without": "不要使用|不要再用|不要用|不使用|不用|别使用|別使用|别再用|別再用|别用|別用|请勿使用"
    "|請勿使用|不需要|无需|無需|禁止使用|不想用|不能用|而不是|不要加载|不要載入|不要再加载"
    "|不要再載入|别加载|別載入|อย่าใช้|ไม่ต้องใช้|ไม่ใช้",
    "unwanted": "使わなくて|使用しなくて|안 써|안써|꺼줘|꺼 줘|"
    "使わない|使わず|使用しない|使用せず|使うな|使いません|使用禁止|利用しない|いらない"
    "|要らない|必要ない|必要ありません|は不要|なしで|無しで|抜きで|ではなく|じゃなく|以外で|の代わりに"
    "|やめて|無効に|オフに|読み込まない|사용하지|이용하지|쓰지|말고|빼고|없이|대신|필요 없|필요없"
    "|사용 금지|아니라|비활성화",
    "wanted": "を使って|使って|を使い|を使用して|を利用して|を実行して|でお願い|사용해|사용하여"
    "|이용해|써서|써줘|써 줘|실행해",
    "edited": "を編集|を修正|を更新|を削除|を直して|수정해|삭제해|편집해",
    "use": "使用|调用|調用|运行|執行|执行|ใช้",
    "disable": "禁用|停用",
    "skill": "技能|スキル|스킬",
}
# These are parts of many words, so they count only just before or after a name in Latin letters.
_BEFORE_A_NAME = {
    "dont": "不要|跳过|跳過",
    "disable": "关闭|關閉|关掉|關掉",
    "edit": "修改|编辑|編輯|更新|删除|刪除|移除",
    "": "应用|應用|作用|费用|費用|通用|引用",
    "use": "跑一次|跑一下|用一下|跑|用|按照|通过|透過",
}
_AFTER_A_NAME = {
    "is": "は|を|も|が|는|은|를|을|도|가|이|就|先|もう",
    "and": "と|や|和|跟|与|與|와|과|랑",
    "or": "或|或者",
    "wanted": "で|로|으로",
    "unwanted": "关掉|關掉|关闭|關閉|关了|去掉|不要|不要了"
    "|不对|不對|不合适|不合適|は違う|は違います",
}
_PARTICLES = "はをもが"

_Piece = tuple[int, int, str]


def cut_at_cues(line: str, pieces: list[_Piece]) -> list[_Piece]:
    """Return the pieces cut where the script changes and around each cue, with the cue's sense."""
    if not any(map(is_unspaced, line)):
        return pieces
    cues = _cues_in(line)
    cut: list[_Piece] = []
    position = 0
    for start, end, _ in pieces:
        position = max(position, start)
        while position < end:
            stop, sense = cues.get(position) or (_run_end(line, position, end, cues), "")
            cut += [(position, stop, sense)] if sense else _beside_names(line, position, stop)
            position = stop
    return cut


def _cues_in(line: str) -> dict[int, tuple[int, str]]:
    """Return the end and the sense of the longest cue at each place where one starts."""
    found: dict[int, tuple[int, str]] = {}
    for sense, cues in _CUES.items():
        for cue in cues.split("|"):
            start = line.find(cue)
            while start >= 0:
                end = start + len(cue)
                takes_particle = sense == "unwanted" and start and line[start - 1] in _PARTICLES
                place = start - 1 if takes_particle else start
                found[place] = max(found.get(place, (0, "")), (end, sense))
                start = line.find(cue, end)
    return found


def _run_end(line: str, start: int, end: int, cues: dict[int, tuple[int, str]]) -> int:
    is_wide = is_unspaced(line[start])
    for position in range(start + 1, end):
        if position in cues or is_unspaced(line[position]) != is_wide:
            return position
    return end


def _sense_after_a_name(run: str, previous: str) -> str:
    """Return its sense. "关闭" turns down the name before it, or else the one after it."""
    follows_word = previous.isalnum() or previous == "`"
    for sense, cues in _AFTER_A_NAME.items():
        if run in cues.split("|") and (follows_word or sense != "unwanted"):
            return sense
    return ""


def _beside_names(line: str, start: int, end: int) -> list[_Piece]:
    run = line[start:end]
    if not is_unspaced(run[0]):
        return [(start, end, "")]
    if sense := _sense_after_a_name(run, line[max(start - 3, 0) : start].rstrip()[-1:]):
        return [(start, end, sense)]
    following = line[end : end + 3].lstrip()[:1]
    if following.isascii() and (following.isalpha() or following == "/"):
        for sense, cues in _BEFORE_A_NAME.items():
            for cue in cues.split("|"):
                if run.endswith(cue):
                    middle = end - len(cue) if sense else start
                    pieces = [(start, middle, ""), (middle, end, sense)]
                    return pieces[1:] if middle == start else pieces
    if line[start - 1 : start].isascii() and run[0] == "で" and run[1] not in "すはもき":
        return [(start, start + 1, "wanted"), (start + 1, end, "")]
    return [(start, end, "")]
