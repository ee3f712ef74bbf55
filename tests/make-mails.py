# SPDX-License-Identifier: GPL-2.0-or-later
"""Wraps the series in v1/ and v2/, from git format-patch, in all the ways that mail does."""
import email
import email.policy
import gzip
import re
from email.message import EmailMessage
from pathlib import Path

FOOTER = "\n_______________________________________________\nlinux-nvme mailing list\n"


def mail(subject, body, encoding="8bit", attach=False, **headers):
    message = EmailMessage()
    message["From"] = "Tëster <tester@example.org>"
    message["Subject"] = subject
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content("See the attachment.\n" if attach else body, cte=encoding)
    if attach:
        message.add_attachment(body, subtype="x-patch", filename="x.patch", cte="base64")
        message.add_attachment(FOOTER)
    return message.as_bytes()


def mboxrd(mails):
    return b"".join(b"From mboxrd@z Thu Jan  1 00:00:00 1970\n"
                    + re.sub(rb"(?m)^(>*From )", rb">\1", one) + b"\n" for one in mails)


def read(folder):
    parts = [email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
             for path in sorted(Path(folder).iterdir())]
    return [(str(part["Subject"]), part.get_payload(decode=True).decode()) for part in parts]


old, new = read("v1"), read("v2")
out = Path("mails")
out.mkdir()
for encoding in "8bit", "quoted-printable", "base64":
    box = mboxrd(mail(subject, body + FOOTER, encoding) for subject, body in new)
    (out / f"{encoding}.mbox").write_bytes(box)
    (out / f"{encoding}-crlf.mbox").write_bytes(box.replace(b"\n", b"\r\n"))
(out / "multipart.mbox.gz").write_bytes(
    gzip.compress(mboxrd(mail(subject, body, attach=True) for subject, body in new)))
(out / "whole.eml").write_bytes(
    mail("[PATCH] " + "a subject that folds " * 6, "From here on.\n---\n"
         + Path("plain.diff").read_text(), "base64").replace(b"\n", b"\r\n"))

quoted = "".join("> " + line for line in new[1][1].splitlines(True))
thread = [mail(*part) for part in old] + [
    mail(new[2][0].replace(" v2", ""), new[2][1], In_Reply_To="<cover@example.org>"),
    mail("Re: " + new[1][0], quoted + "\nWhy not this?\n\n" + old[1][1]),
    mail(*new[0], Message_Id="<cover@example.org>"),
    mail(*new[1]), mail(*new[1]),
]
Path("thread.mbox").write_bytes(mboxrd(thread))
Path("cover.mbox").write_bytes(mboxrd([mail(*new[0])]))
Path("series.mbox").write_bytes(mboxrd(mail(*part) for part in new[1:]))
Path("incomplete.mbox").write_bytes(mboxrd([mail(*new[1])]))
