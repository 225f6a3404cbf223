"""Words of a conversation that is under way, in other languages. The lists are model-written."""

from __future__ import annotations

from skill_router.core.text.words import is_unspaced, word_set

# "But", "also", "still", "again", "that", "then", "maybe", "thanks" and the like, folded. None is
# also an English word.
_WORDS = word_set(
    """pero tambien todavia otra eso entonces quizas gracias parece creo aqui
    mas tambem ainda isso entao talvez obrigado acho
    mais aussi encore toujours ca cela alors plutot merci ici deja semble pense oui
    aber auch noch nochmal doch dann vielleicht danke hier schon stattdessen
    anche ancora allora forse grazie invece sembra
    maar ook nog misschien bedankt toch
    ale tez jeszcze nadal moze dzieki znowu
    ama yine hala belki tekrar tesekkurler
    tapi juga masih lagi mungkin tadi
    но тоже еще опять снова это тогда может спасибо тут здесь уже кажется
    але теж ще знову це тоді може дякую вже
    لكن ايضا ربما شكرا लेकिन भी फिर शायद धन्यवाद"""
)
_INSIDE_RUNS = (
    *("但是", "还是", "還是", "刚才", "剛才", "刚刚", "剛剛", "好像", "觉得", "覺得"),
    *("谢谢", "謝謝"),
    *("不过", "不過", "さっき", "やっぱり", "もう一度", "ありがとう", "それは", "じゃあ"),
    *("근데", "그런데", "그럼", "아직", "방금", "다시", "그냥", "고마워", "เมื่อกี้", "ขอบคุณ"),
)


def count_follow_ups(words: list[str]) -> int:
    count = sum(word in _WORDS for word in words)
    for word in words:
        if is_unspaced(word[0]):
            count += sum(phrase in word for phrase in _INSIDE_RUNS)
    return count
