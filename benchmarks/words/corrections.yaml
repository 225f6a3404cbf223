# Model-written corrections to the published lists of function words.

# Function words and courtesies that a list lacks.
add:
  es: favor puedes podrías porfa tan
  pt: favor pode poderia pra tão tá
  fr: stp svp plaît peux pourrais qu
  de: bitte mal kannst könntest
  it: favore puoi potresti
  nl: alsjeblieft graag even kun
  pl: proszę możesz
  tr: lütfen mısın misin i u yi yu nin nun ye ya te ta den dan deki daki
  id: tolong mohon dong
  ru: пожалуйста
  uk: >-
    а або в у і й на не ні що щоб чому чого ще вже я мені мій моя ця цю цього цій цієї цих ці цьому
    той те ту така таке такі щойно будь ласка треба можна як але якщо при по зі між після перед
    через тут там тільки лише дуже раз всі усі його нас наш свій
  ar: فضلك رجاء لماذا ماذا هل للتو
  hi: कृपया दो दें दीजिए क्यों क्या इतना अभी मुझे मेरे मेरा तुमने आपने फिर
  th: >-
    ครับ ค่ะ หน่อย ช่วย กรุณา ทำไม ไหม อย่างไร ยังไง ฉัน คุณ เพิ่ง ขนาด นี่ แล้ว
  ko: 왜 뭐 뭐야 거 것 걸 게 건 안 더 좀 수 때 및 이거 그거 이건 그건 이게 이걸 이렇게 있 있어 없 없어 않 싶 주 줘 돼 내 내가 위해 위한 대한
  zh: 请 帮 没有 有没 一点 一样 这样

# Without its tone marks, most of Vietnamese's list also spells everyday nouns. This replaces it.
replace:
  vi: >-
    và của là các những này cho với được không một trong để khi thì mà hãy tôi mình nhé đi vào ra
    rằng nào gì sao tại đã đang sẽ bị ở từ theo hơn rất quá vậy thế đó kia cũng nếu hoặc nhưng vì có

# Words that some list has, and that can be what a request is about.
keep: >-
  ai ci go os ui js ts db pr ml ip id io qa ar vr sql net web api app dns
  cuenta cuentas estado estados empleo dia dias horas tiempo pais lugar acuerdo informe poder
  conselho estado estados sistema grupo área apoio local ponto pontos tempo meses dia hora relação obra
  casa governo ministro paese stato vita anno anni giorno ore tempo mondo persone città consiglio
  jahr jahre jahren zeit tag tage recht uhr mensch menschen
  rok roku hari bulan tahun waktu tempat
  время год года день жизнь деньги город дом мир дверь вода земля страна война человек люди книга
  место лицо голова рука нога машина комната стол вопрос закон власть друг жена мать отец ребенок
  россия москва русский утро вечер ночь час минута неделя месяц язык форма
  시간 오늘 기준 년 월 일
