"""The few words of other languages that ask for a skill or turn one down, as English words.

With this table, the rules for names and negation are written once. Scripts without spaces have
theirs in `unspaced.py`. "wanted" and "unwanted" stand for verbs that follow their object.
"""

from __future__ import annotations

# Spanish, Portuguese, French, Italian, German, Dutch, Polish, Czech, Swedish, Turkish, Indonesian,
# Vietnamese, Russian, Ukrainian, Hindi and Arabic, and "don't use" in a few more. No entry is also
# an everyday English word.
_WORDS = {
    "use": """usa usar usando usemos utiliza utilizar utilices utilice aplica aplique carga cargues
        ejecuta utilize carregue utilise utiliser utilisez utilisant lance
        n'utilise n'utilisez n'utiliser d'utiliser usare utilizza utilizzare
        esegui verwende verwenden verwendet benutze benutzen benutz nutze nutzen nutz nimm lade
        gebruik gebruiken użyj używaj używać użycia použij använd använda gunakan pakai
        menggunakan dùng dụng используй используйте использовать используя использования примени
        применяй запусти загрузи загружай подключи подключай використай використовуй
        використовувати استخدم تستخدم استعمل تستعمل
        bruk brug käytä χρησιμοποιείς χρησιμοποιήσεις""",
    "need": """necesito necesitamos quiero falta preciso precisa quero besoin veux serve voglio
        brauche brauchen нужен нужна нужно надо хочу потрібен треба""",
    "not": "não nao pas nicht niet nie inte ikke tidak không не нет नहीं لا",
    "dont": """non jangan đừng nepoužij nepoužívej nunca jamais niemals nooit
        никогда älä μην""",
    "no": "kein keine keinen geen",
    "without": "sin sem sans senza ohne zonder bez utan tanpa без بدون",
    "except": """excepto exceto sauf tranne außer кроме
        statt anstatt anstelle вместо замість zamiast""",
    "stop": "deja pare arrête arrete arrêtez smetti перестань хватит прекрати",
    "avoid": "evita evite évite évitez vermeide избегай",
    "instead": "vez lugar lieu invece invés",
    "of": "de di du del",
    "the": "el la los las le les il lo der die das den dem het το",
    "and": "y et und oraz ve и а",
    "or": "ou oder или ni nem",
    "with": "con com avec mit помощью через",
    "for": "para pour für voor dla для untuk",
    "please": "bitte favor пожалуйста lütfen tolong hãy sử hace mehr más mais больше",
    "skill": """habilidad habilidade compétence competenza abilità fähigkeit навык навыка скилл скил
        скилла навичку becerisini स्किल مهارة""",
    "is": "ist est está è wird का को की",
    "wanted": "kullan kullanın kullanarak",
    "unwanted": "kullanma kullanmayın kullanmadan olmadan yerine मत न बिना نکن",
    "used": "उपयोग इस्तेमाल प्रयोग استفاده",
    "disable": """desactiva desative desativa désactive disattiva deaktiviere отключи выключи
        вимкни wyłącz""",
    "switch": "schalte schalt",
    "off": "aus",
    "fit": "sirve convient passt подходит підходить pasuje",
    "wrong": """falsch falsche equivocada equivocado incorrecta errada errado sbagliata sbagliato
        mauvais mauvaise""",
    "edit": """edita edite modifica modifie corrige corrija actualiza atualize melhorar mejora
        aggiorna bearbeite ändere aktualisiere исправь обнови измени отредактируй""",
    "delete": "elimina borra remova apague supprime rimuovi lösche entferne удали убери usuń",
}
SENSES = {word: sense for sense, words in _WORDS.items() for word in words.split()}
