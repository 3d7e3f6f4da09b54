"""The words with which people label a credential, in the languages that search supports."""

import unicodedata
from enum import Enum, auto

MASK = "[masked]"  # it takes the place of a credential


class LabelKind(Enum):
    PASSWORD = auto()  # its value may be any word
    AMBIGUOUS = auto()  # the same, but the label has other meanings: "first pass", "the secret"
    PHRASE = auto()  # several words
    PIN = auto()
    CODES = auto()  # a list
    TOKEN = auto()  # made by a machine, so never a plain word
    KEY = auto()  # so common in prose that only a random string counts
    LOGIN = auto()  # a user name and a password, as a pair


def _each(prefixes: str, noun: str) -> str:
    return ", ".join(f"{prefix} {noun}" for prefix in prefixes.split())


_LABELS = {
    LabelKind.PASSWORD: """password, passwd, passcode, psk,
        requirepass, storepass, keypass, masterauth,
        security answer, secret answer, senha, palavra passe, contraseña, mot de passe,
        mots de passe, mdp, passwort, passwörter,
        kennwort, kennwörter, parola d'ordine, wachtwoord, wachtwoorden, lösenord, lösenordet,
        adgangskode, adgangskoden, kodeord, kodeordet, passord, passordet, salasana, salasanat,
        salasanani, jelszó, jelszava, jelszavak, jelszavam, пароль, пароли, пароля, hasło, heslo,
        şifre, κωδικός πρόσβασης, κωδικόσ πρόσβασησ, συνθηματικό, كلمة المرور, كلمة السر, رمز عبور,
        סיסמה, סיסמא, รหัสผ่าน, पासवर्ड, mật khẩu, kata sandi,
        密码, 密碼, 口令, パスワード, 비밀번호, 비번, 패스워드""",
    LabelKind.AMBIGUOUS: f"""pass, pw, pwd, p/w, secret, clave, parola, segredo, secreto, 암호,
        {_each("api access private secret account master encryption license licence", "key")},
        {_each("product activation wifi wi-fi wlan wpa wpa2 network shared security", "key")}""",
    LabelKind.PHRASE: f"""pass phrase, mnemonic, {_each("seed recovery secret backup", "phrase")},
        seed words, recovery words, 12 words, 24 words,
        wallet seed, frase secreta, frase senha, frase semilla,
        frase de recuperação, frase de recuperación, phrase secrète, phrase de passe, wachtzin,
        phrase de récupération, lösenfras,
        парольная фраза, сид фраза, 助记词, 助記詞, パスフレーズ""",
    LabelKind.PIN: f"""pin, puk, cvv, cvc, pin code, pin kod,
        pin kode, pin koodi, pin kód, geheimzahl,
        {_each("door alarm gate safe lock unlock access entry security keypad garage", "code")},
        lockbox code, combination, code secret, digicode, türcode, zugangscode, toegangscode,
        portkod, dørkode, ovikoodi, kapukód, código de acesso, código de acceso, code d'accès,
        пин, пин код, 暗証番号""",
    LabelKind.CODES: f"""{_each("recovery backup 2fa mfa scratch emergency", "code")}, recovery key,
        one time codes, códigos de recuperação, códigos de recuperación, códigos de respaldo,
        códigos de backup, codes de récupération, codes de secours, wiederherstellungscode,
        codici di recupero, codici di backup, herstelcode, återställningskoder, gendannelseskoder,
        gjenopprettingskoder, palautuskoodit, helyreállítási kódok, резервные коды,
        коды восстановления, 恢复码, 恢复代码, 备用码, リカバリーコード, バックアップコード,
        복구 코드, 백업 코드""",
    LabelKind.TOKEN: """token, bearer, totp, jeton, токен, 令牌, トークン,
        토큰, 密钥, 秘钥, 金鑰, 密鑰""",
    LabelKind.KEY: """key, auth, authorization, salt, pepper, hmac,
        cookie, session id, signature, sig, unseal, 🔑,
        pat, license, licence, chave, clé, clef, schlüssel, chiave, sleutel, nyckel, nøgle, nøkkel,
        avain, kulcs, ключ, секрет, キー, 鍵, 키""",
    LabelKind.LOGIN: """login, logon, creds, credential, credenciais, credenciales, credenziali,
        identifiants, zugangsdaten, inloggegevens, логин, 账号""",
}
# Words that contain a label but are not one. The longest match wins, so these are found instead.
NOT_LABELS = ("1password", "passwordless", "author", "path", "patr", "sign", "public key")


def _spellings(label: str) -> set[str]:
    """`api key` is also `api_key` and `apikey`, and accents may be decomposed or left out."""
    decomposed = unicodedata.normalize("NFD", label)
    bare = "".join(c for c in decomposed if not "\u0300" <= c <= "\u036f")
    forms = (label, decomposed, unicodedata.normalize("NFC", bare))
    return {form.replace(" ", joint) for form in forms for joint in (" ", "_", "-", "")}


LABELS = {
    spelling: kind
    for kind, labels in _LABELS.items()
    for label in labels.split(",")
    for spelling in _spellings(label.strip())
}
