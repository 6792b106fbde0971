"""Surveys in every layout, and seeded ways to damage tables and files."""

import datetime

from survey_frames import BEAM, PORTAL, TRIPOD

# Each is a frame, its [survey] table and a file that reads.
LAYOUTS = {
    "plain": (
        PORTAL,
        {},
        "point,node,member,at,quantity,value,sigma,unit,setup,z\nP1,,R,2,uz,-1.65,0.02,mm,S1,\n"
        "P2,B,,,ry,1.9,0.05,mrad,,\nP3,,R,4.5,strain,80,2,microstrain,,-0.15\nP4,,R,6,uz,-2.4,0.02,mm,S1,\n"
        "BM1,,,,uz,0.1,0.02,mm,S1,\n",
    ),
    "components": (
        PORTAL,
        {},
        "node,ux [mm],uz [mm],ry [mrad],sigma [mm],sigma_ry\nB,2.1,-0.4,1.3,0.5,0.1\nC,2,0,1,0.5,0.1\n",
    ),
    "dials": (
        BEAM,
        {"before": "D0", "after": "DM", "positive": "up", "sigma": "0.02 mm"},
        "x [mm],D0 [mm],DM [mm]\n1000,5.00,4.62\n2000,5.10,4.41\n4000,5.20,4.51\n",
    ),
    "levels": (
        BEAM,
        {"sigma": "0.3 mm"},
        "point,chainage_m,RL_loaded_m,RL_unloaded_m\n1,0,12.3450,12.346\n2,3,12.331,12.35\n3,5,12.34,12.35\nTBM,,10.001,10\n",
    ),
    "drawing": (BEAM, {"sigma": "1 mm", "zero": "drawing"}, "at,RL [m]\n0,7.500\n2,7.489\n3,7.487\n6,7.501\n"),
    "dates": (
        PORTAL,
        {"sigma": "0.5 mm", "sigma_rotation": "0.1 mrad", "tilt": "ry"},
        "date,time,point,dz_mm,dx_mm,tilt_mm_per_m\n2024-02-01,09:00,B,-3.1,0.4,0.5\n,09:10,C,-0.1,0.3,0.2\n"
        "15/03/2024,09:00,B,-8.0,1.1,1.4\n15/03/2024,09:10,C,0.2,1.2,0.9\n",
    ),
    "dated levels": (
        BEAM,
        {"sigma": "0.3 mm"},
        "at,RL 2024-02-01 [m],RL 2024-03-01 [m],RL 2024-04-01 [m]\n0,5,5,5\n2,5,4.99,4.98\n4,5,4.99,4.98\n",
    ),
    "stages": (
        BEAM,
        {"sigma": "0.3 mm", "positive": "down"},
        "stage,point,at,reading [mm]\nbefore,G1,2,5\nbefore,G2,4,6\nafter,G1,,7.5\nafter,G2,,8.4\n",
    ),
    "coordinates": (
        TRIPOD,
        {"sigma": "2 mm"},
        "Point,E1 [m],N1 [m],Z1 [m],E2 [m],N2 [m],Z2 [m]\nA,3500000,5800000,41,3500000.001,5800000,41\n"
        "B,3500007,5800000,41,3500007,5800000.002,41\n7,3500002,5800005,41,3500002,5800005,40.99\n"
        "8,3500003,5800002,47,3500003.004,5800002.009,46.995\n",
    ),
    "unnamed coordinates": (
        TRIPOD,
        {"sigma": "2 mm", "unit": "m"},
        "epoch,Point,E,N,Z\n1,5,10,20,1\n1,6,17,20,1\n1,7,12,25,1\n1,8,13,22,7\n"
        "2,5,10,20,1\n2,6,17,20,1\n2,7,12,25,0.99\n2,8,13.004,22.009,6.995\n",
    ),
}
TEXTS = [
    *["", " ", "-", "nan", "inf", "-inf", "1e999", "1e308", "1e14", "-1e14", "1e-300", "1e-14", "0", "-1", "9" * 5000],
    *[
        "1,5",
        "1.2.3",
        "٣",
        "²",
        "5 kN",
        "±",
        "=1/0",
        "#REF!",
        "TRUE",
        "\x1b[2J",
        "[",
        "(",
        "[]",
        "_",
        "%",
        '"',
        "é" * 300,
    ],
    *["2024-13-01", "31/02/2024", "0001-01-01", "9999-12-31 23:59", "2024-01-01 99:99", "45000", "1 Smarch 2024"],
    *[
        "before",
        "after",
        "benchmark",
        "BM1",
        "A",
        "R",
        "B1",
        "uz",
        "-uz",
        "RL",
        "fz",
        "strain",
        "tilt",
        "mm",
        "deg",
        "km",
    ],
    *[
        "date",
        "epoch",
        "setup",
        "sigma",
        "x",
        "z",
        "E",
        "N2 [m]",
        "value",
        "unit",
        "quantity",
        "node",
        "member",
        "gauge",
    ],
]
VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    1e-308,
    10**18,
    0.5,
    datetime.datetime(2024, 2, 1),
    datetime.time(9),
    datetime.timedelta(2),
]


def damaged_rows(random, rows, choices):
    """With one to three slips: a wrong cell, or a row or a column lost, repeated or moved."""
    rows = [list(row) for row in rows]
    for _ in range(random.choice([1, 1, 2, 3])):
        i, other = random.randrange(len(rows)), random.randrange(len(rows))
        j, slip = random.randrange(len(rows[i]) or 1), random.randrange(14)
        if slip == 0 and len(rows) > 1:
            del rows[i]
        elif slip == 1:
            rows.insert(other, list(rows[i]))
        elif slip == 2:
            rows[i], rows[other] = rows[other], rows[i]
        elif slip < 5:
            rows = [[*row[:j], *row[j : j + 1] * 2 * (slip - 3), *row[j + 1 :]] for row in rows]
        elif slip == 5:
            wrong = random.choice(choices)
            rows[1:] = [[*row[:j], wrong, *row[j + 1 :]] for row in rows[1:]]
        else:
            rows[i][j : j + 1] = rows[other][j : j + 1] if slip == 6 else [random.choice(choices)]
    return rows


def damaged_bytes(random, data):
    """Cut short, or with a stretch lost, repeated or overwritten."""
    start = random.randrange(len(data))
    end = start + random.choice([1, 1, 4, 50])
    middle = random.choice([None, b"", data[start:end] * 2, random.randbytes(end - start)])
    return data[:start] if middle is None else data[:start] + middle + data[end:]


def damaged_words(random, text):
    """With a number or a name in place of another, as in a file that another program wrote wrongly."""
    lines = [line.split(" ") for line in text.split("\n")]
    for _ in range(random.choice([1, 1, 2])):
        words = random.choice(lines)
        wrong = [
            "nan",
            "inf",
            "0",
            "-1",
            "1",
            "1e308",
            "1e-320",
            "1e11",
            "30000",
            "99999999999",
            "",
            random.choice(lines)[-1],
        ]
        words[random.randrange(len(words))] = random.choice(wrong)
    return "\n".join(map(" ".join, lines))
