# Model-written. For each language: the descriptions of five skills, a request for each, and
# everyday prompts that need none of them.
es:
  skills:
    slides: Preparación de presentaciones con diapositivas para una reunión. Úsalo cuando el usuario quiera crear o cambiar una presentación.
    invoices: Genera facturas para los clientes y calcula el IVA de cada línea en un archivo. Úsalo cuando haya que emitir una factura.
    backups: Copias de seguridad de la base de datos y su restauración en caso de que se produzca un error.
    contracts: Revisión de contratos de alquiler, en la que se señalan las cláusulas con riesgo para el inquilino.
    travel: Planifica viajes de trabajo y reserva los vuelos y los hoteles en la fecha que se indique.
  requests: [prepárame una presentación para la reunión del lunes, emite la factura de este cliente con IVA, restaura la copia de seguridad de ayer, revisa las cláusulas de mi contrato de alquiler, resérvame un vuelo y un hotel para el viaje a Lima]
  everyday: [pon una coma en la línea en la que se corta la frase, cambia el nombre de este archivo, qué significa este error, crea una carpeta para las imágenes, por qué es tan lenta esta función, cuéntame un chiste]
pt:
  skills:
    slides: Preparação de apresentações com slides para uma reunião. Use quando o usuário quiser criar ou alterar uma apresentação.
    invoices: Emite notas fiscais para os clientes e calcula os impostos de cada linha em um arquivo.
    backups: Cópias de segurança do banco de dados e a sua restauração quando acontece um erro.
    contracts: Revisão de contratos de aluguel, que aponta as cláusulas com risco para o inquilino.
    travel: Planeja viagens de trabalho e reserva os voos e os hotéis na data que for indicada.
  requests: [prepara uma apresentação pra reunião de segunda, emitir a nota fiscal desse cliente, restaure a cópia de segurança de ontem, revise as cláusulas do meu contrato de aluguel, reserve um voo e um hotel para a viagem ao Recife]
  everyday: [coloque uma vírgula na linha em que a frase acaba, mude o nome desse arquivo, o que significa esse erro, crie uma pasta para as imagens, por que essa função está tão lenta, conte uma piada]
fr:
  skills:
    slides: Préparation de présentations avec des diapositives pour une réunion. À utiliser quand l'utilisateur veut créer ou modifier un exposé.
    invoices: Génère les factures des clients et calcule la TVA de chaque ligne dans un fichier.
    backups: Sauvegardes de la base de données et leur restauration dans le cas d'une erreur.
    contracts: Relecture des contrats de location, qui signale les clauses à risque pour le locataire.
    travel: Organise les voyages d'affaires et réserve les vols et l'hôtel à la date qui est donnée.
  requests: [prépare une présentation pour la réunion de lundi, fais la facture de ce client avec la TVA, restaure la sauvegarde d'hier, relis les clauses de mon contrat de location, réserver un vol et des hôtels pour mon voyage à Lyon]
  everyday: [mets une virgule dans la ligne qui est trop longue, change le nom de ce fichier, que signifie l'erreur, crée un dossier pour les images, pourquoi cette fonction est-elle si lente, raconte-moi une blague]
de:
  skills:
    slides: Vorbereitung von Präsentationen mit Folien für eine Besprechung. Verwenden, wenn der Benutzer einen Vortrag erstellen oder ändern will.
    invoices: Erstellt Kundenrechnungen und berechnet die Umsatzsteuer für jede Zeile in einer Datei.
    backups: Datenbanksicherung und die Wiederherstellung, wenn ein Fehler aufgetreten ist.
    contracts: Prüfung von Mietverträgen, bei der die Klauseln mit einem Risiko für den Mieter markiert werden.
    travel: Plant Dienstreisen und bucht die Flüge und die Hotels zu dem Datum, das angegeben ist.
  requests: [mach mir eine Präsentation für die Teambesprechung am Montag, schreib eine Rechnung für den Kunden mit Umsatzsteuer, mach eine Sicherung der Datenbank, prüfe die Klauseln in meinem Mietvertrag, buche einen Flug und ein Hotel für die Reise nach Wien]
  everyday: [setz ein Komma in die Zeile mit dem langen Satz, ändere den Dateinamen, was bedeutet dieser Fehler, erstelle einen Ordner für die Bilder, warum ist diese Funktion so langsam, erzähl mir einen Witz]
it:
  skills:
    slides: Preparazione di presentazioni con diapositive per una riunione. Da usare quando l'utente vuole creare o modificare una presentazione.
    invoices: Genera le fatture per i clienti e calcola l'IVA di ogni riga in un file.
    backups: Copie di sicurezza della banca dati e il loro ripristino nel caso di un errore.
    contracts: Revisione dei contratti di affitto, che segnala le clausole a rischio per l'inquilino.
    travel: Organizza i viaggi di lavoro e prenota i voli e gli alberghi nella data che viene indicata.
  requests: [prepara una presentazione per la riunione di lunedì, fai la fattura a questo cliente con l'IVA, ripristina la copia di sicurezza di ieri, controlla le clausole del mio contratto d'affitto, prenotami un volo e un albergo per il viaggio a Bari]
  everyday: [metti una virgola nella riga in cui finisce la frase, cambia il nome di questo file, cosa significa questo errore, crea una cartella per le immagini, perché questa funzione è così lenta, raccontami una barzelletta]
nl:
  skills:
    slides: Voorbereiding van presentaties met dia's voor een vergadering. Gebruik dit als de gebruiker er een wil maken of wijzigen.
    invoices: Maakt facturen voor de klanten en berekent de btw van elke regel in een bestand.
    backups: Reservekopieën van de databank en het terugzetten ervan als er een fout is.
    contracts: Beoordeling van huurcontracten, waarbij de clausules met een risico voor de huurder worden gemarkeerd.
    travel: Plant zakenreizen en boekt de vluchten en de hotels op de datum die is opgegeven.
  requests: [maak een presentatie voor de teamvergadering van maandag, stuur deze klant een factuur met btw, maak een reservekopie van de databank, beoordeel de clausules in mijn contract voor de huur, boek een vlucht en een hotel voor de reis naar Gent]
  everyday: [zet een komma in de regel met de lange zin, wijzig de naam van dit bestand, wat betekent deze fout, maak een map voor de afbeeldingen, waarom is deze functie zo traag, vertel een mop]
pl:
  skills:
    slides: Przygotowanie prezentacji ze slajdami na spotkanie. Użyj, gdy użytkownik chce ją utworzyć lub zmienić.
    invoices: Wystawia faktury dla klientów i oblicza podatek dla każdego wiersza w pliku.
    backups: Kopie zapasowe bazy danych i ich przywracanie, gdy wystąpi błąd.
    contracts: Analiza umów najmu, która wskazuje klauzule ryzykowne dla najemcy.
    travel: Planuje podróże służbowe i rezerwuje loty oraz hotele w terminie, który jest podany.
  requests: [przygotuj prezentację na poniedziałkowe spotkanie, wystaw fakturę temu klientowi, przywróć wczorajszą kopię zapasową, przeanalizuj klauzule w mojej umowie najmu, zarezerwuj lot i hotel na podróż do Gdańska]
  everyday: [dodaj przecinek w tym wierszu, zmień nazwę tego pliku, co oznacza ten błąd, utwórz folder na obrazki, dlaczego ta funkcja jest taka wolna, opowiedz dowcip]
tr:
  skills:
    slides: Bir toplantı için slaytlarla sunum hazırlama. Kullanıcı bir sunum oluşturmak veya değiştirmek istediğinde kullan.
    invoices: Müşteriler için fatura keser ve bir dosyadaki her satırın vergisini hesaplar.
    backups: Veritabanının yedeklenmesi ve bir hata olduğunda yedeğin geri yüklenmesi.
    contracts: Kira sözleşmelerini inceler ve kiracı için riskli olan maddeleri gösterir.
    travel: İş seyahatlerini planlar ve verilen tarih için uçuş ve otel rezervasyonu yapar.
  requests: [pazartesi toplantısı için sunumu hazırla, bu müşteriye faturasını kes, veritabanını yedekle, kira sözleşmemdeki maddeleri incele, İzmir seyahatim için uçuşu ve oteli ayarla]
  everyday: [bu satıra bir virgül koy, bu dosyanın adını değiştir, bu hata ne anlama geliyor, resimler için bir klasör oluştur, bu fonksiyon neden bu kadar yavaş, bir fıkra anlat]
id:
  skills:
    slides: Menyiapkan presentasi dengan salindia untuk rapat. Gunakan ketika pengguna ingin membuat atau mengubah presentasi.
    invoices: Menerbitkan faktur untuk pelanggan dan menghitung pajak dari setiap baris dalam berkas.
    backups: Pencadangan basis data dan pemulihannya jika terjadi kesalahan.
    contracts: Meninjau kontrak sewa dan menandai pasal yang berisiko bagi penyewa.
    travel: Merencanakan perjalanan dinas dan memesan penerbangan serta hotel pada tanggal yang diberikan.
  requests: [buatkan presentasi untuk rapat hari senin, terbitkan faktur pajak untuk pelanggan ini, pulihkan cadangan basis data kemarin, tolong tinjau pasal di kontrak sewa saya, pesankan penerbangan dan hotel untuk perjalanan ke Bali]
  everyday: [tambahkan koma di baris yang ini, ubah nama berkas ini, apa arti kesalahan ini, buat folder untuk gambar, kenapa fungsi ini lambat sekali, ceritakan sebuah lelucon]
vi:
  skills:
    slides: Chuẩn bị bài thuyết trình với các trang chiếu cho cuộc họp. Dùng khi người dùng muốn tạo hoặc thay đổi bài thuyết trình.
    invoices: Xuất hóa đơn cho khách hàng và tính thuế của từng dòng trong một tệp.
    backups: Sao lưu cơ sở dữ liệu và khôi phục khi có lỗi xảy ra.
    contracts: Rà soát hợp đồng thuê nhà và chỉ ra các điều khoản có rủi ro cho người thuê.
    travel: Lên kế hoạch công tác, đặt vé máy bay và khách sạn vào ngày được yêu cầu.
  requests: [chuẩn bị bài thuyết trình cho cuộc họp thứ hai, xuất hóa đơn cho khách hàng này, khôi phục bản sao lưu hôm qua, xem giúp các điều khoản trong hợp đồng thuê nhà, đặt vé máy bay và khách sạn đi Huế]
  everyday: [thêm dấu phẩy vào dòng này, đổi tên tệp này, lỗi này có nghĩa là gì, tạo một thư mục cho hình ảnh, tại sao hàm này chậm vậy, kể một câu chuyện cười]
uk:
  skills:
    slides: Підготовка презентації зі слайдами для наради. Використовуй, коли користувач хоче її створити або змінити.
    invoices: Виставлення рахунків клієнтам і розрахунок податку для кожного рядка у файлі.
    backups: Резервне копіювання бази даних та її відновлення, якщо сталася помилка.
    contracts: Аналіз договорів оренди, що показує ризиковані для орендаря пункти.
    travel: Планування відряджень, бронювання квитків і готелів на вказану дату.
  requests: [підготуй презентацію до наради, вистав рахунок цьому клієнту, віднови базу з резервної копії, перевір пункти мого договору оренди, забронюй квитки й готель для відрядження]
  everyday: [додай кому в цей рядок, зміни назву цього файлу, що означає ця помилка, створи теку для зображень, чому ця функція така повільна, розкажи анекдот]
ar:
  skills:
    slides: إعداد العروض التقديمية مع الشرائح من أجل الاجتماعات. استخدمه عندما يريد المستخدم إنشاء عرض أو تغييره.
    invoices: إصدار الفاتورة للعميل وحساب الضريبة عن كل سطر في الملف.
    backups: النسخ الاحتياطي لقاعدة البيانات واستعادتها عند حدوث خطأ.
    contracts: مراجعة عقد الإيجار وتحديد البنود التي فيها خطر على المستأجر.
    travel: تخطيط رحلات العمل وحجز الطيران والفندق في التاريخ المطلوب.
  requests: [جهز لي عرضا تقديميا لاجتماع الاثنين, أصدر فاتورة لهذا العميل مع الضريبة, اعمل نسخة احتياطية من قاعدة البيانات, راجع بنود عقد إيجاري, احجز طيران وفندق لرحلة دبي]
  everyday: [أضف فاصلة في هذا السطر, غيّر اسم هذا الملف, ماذا يعني هذا الخطأ, أنشئ مجلدا للصور, لماذا هذه الدالة بطيئة جدا, احك لي نكتة]
hi:
  skills:
    slides: बैठकों के लिए स्लाइड के साथ प्रस्तुतियाँ तैयार करता है। जब उपयोगकर्ता को इसे बनाना या बदलना हो तब उपयोग करें।
    invoices: ग्राहकों के लिए चालान बनाता है और फ़ाइल की हर पंक्ति पर जीएसटी की गणना करता है।
    backups: डेटाबेस का बैकअप लेना और कोई त्रुटि होने पर उसे बहाल करना।
    contracts: किराये के अनुबंधों की समीक्षा करता है और किरायेदार के लिए जोखिम वाली शर्तें बताता है।
    travel: यात्राओं की योजना बनाता है और दी गई तारीख पर उड़ानें और होटल बुक करता है।
  requests: [सोमवार की बैठक के लिए प्रस्तुति तैयार करो, इस ग्राहक का चालान जीएसटी के साथ बनाओ, डेटाबेस का बैकअप ले लो, मेरे किराये के अनुबंध की शर्तों को देखो, गोवा की यात्रा के लिए उड़ान और होटल बुक करो]
  everyday: [इस पंक्ति में अल्पविराम जोड़ो, इस फ़ाइल का नाम बदलो, इस त्रुटि का क्या मतलब है, तस्वीरों के लिए एक फ़ोल्डर बनाओ, यह फ़ंक्शन इतना धीमा क्यों है, एक चुटकुला सुनाओ]
th:
  skills:
    slides: เตรียมงานนำเสนอพร้อมสไลด์สำหรับการประชุม ใช้เมื่อผู้ใช้ต้องการสร้างหรือเปลี่ยนงานนำเสนอ
    invoices: ออกใบแจ้งหนี้ให้ลูกค้าและคำนวณภาษีของแต่ละบรรทัดในไฟล์
    backups: สำรองฐานข้อมูลและกู้คืนเมื่อเกิดข้อผิดพลาด
    contracts: ตรวจสัญญาเช่าและชี้เงื่อนไขที่มีความเสี่ยงต่อผู้เช่า
    travel: วางแผนการเดินทางและจองตั๋วเครื่องบินกับโรงแรมในวันที่กำหนด
  requests: [ช่วยทำสไลด์นำเสนอสำหรับประชุมวันจันทร์หน่อย, ออกใบแจ้งหนี้ให้ลูกค้ารายนี้, กู้คืนฐานข้อมูลที่สำรองไว้เมื่อวาน, ช่วยดูเงื่อนไขในสัญญาเช่าของฉัน, จองโรงแรมและตั๋วเครื่องบินไปภูเก็ต]
  everyday: [เพิ่มจุลภาคในบรรทัดนี้, เปลี่ยนชื่อไฟล์นี้, ข้อผิดพลาดนี้หมายความว่าอะไร, สร้างโฟลเดอร์สำหรับรูปภาพ, ทำไมฟังก์ชันนี้ช้ามาก, เล่าเรื่องตลกให้ฟังหน่อย]
zh-Hans:
  skills:
    slides: 为会议准备演示文稿和幻灯片。当用户需要创建或修改一个演示文稿的时候使用。
    invoices: 给客户开具发票，并计算这个文件中每一行的增值税。
    backups: 备份数据库，并在出现错误的时候恢复。
    contracts: 审查租房合同，指出对租客有风险的条款是什么。
    travel: 规划出差行程，按指定的日期预订机票和酒店。
  requests: [帮我做周一会议的幻灯片, 给这个客户开一张发票, 把昨天的数据库备份恢复一下, 看看我的租房合同条款有没有坑, 订一下去上海出差的机票和酒店]
  everyday: [在这一行加个逗号, 修改这个文件的名字, 这个错误是什么意思, 创建一个放图片的文件夹, 这个函数为什么这么慢, 讲个笑话]
zh-Hant:
  skills:
    slides: 為會議準備簡報和投影片。當使用者需要建立或修改一個簡報的時候使用。
    invoices: 給客戶開立發票，並計算這個檔案中每一行的營業稅。
    backups: 備份資料庫，並在出現錯誤的時候還原。
    contracts: 審查租屋合約，指出對房客有風險的條款是什麼。
    travel: 規劃出差行程，按指定的日期預訂機票和飯店。
  requests: [幫我做週一會議的簡報, 给这个客户开一张发票, 把昨天的資料庫備份還原一下, 看看我的租屋合約條款有沒有問題, 訂一下去高雄出差的機票和飯店]
  everyday: [在這一行加個逗號, 修改這個檔案的名字, 這個錯誤是什麼意思, 建立一個放圖片的資料夾, 這個函式為什麼這麼慢, 講個笑話]
