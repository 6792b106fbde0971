"""LabVIEW and UFF files, typed from their formats."""

import numpy as np

WAVE = np.sin(np.arange(60) / 3).round(5)


def lvm_segment(time="09:00:00.0", step="0.000977", axis="Time", clock=None):
    head = f"Channels\t2\nSamples\t9\t9\nTime\t{time}\t{time}\nY_Unit_Label\tPounds\tg\nX_Dimension\t{axis}\t{axis}\n"
    head += f"X0\t0\t0\nDelta_X\t{step}\t{step}\n***End_of_Header***\nX_Value\t Force\tAcceleration\tComment\n"
    return head + "".join(f"{f'{i * clock:.6f}' if clock else ''}\t{w:.5f}\t{-w:.5f}\n" for i, w in enumerate(WAVE))


def lvm_file(segments=None):
    return "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\t\n" + (segments or lvm_segment())


def uff_set(node, unit="g", kind=1, binary=False, values=WAVE):
    number = f"    58b{1:6}{2:6}{11:12}{8 * len(WAVE):12}{0:6}{0:6}{0:12}{0:12}" if binary else "    58"
    axes = ((17, "s"), (12, unit), (0, "NONE"), (0, "NONE"))
    lines = ["    -1", number, *["NONE"] * 5]
    lines.append(f"{kind:5}{0:10}{0:5}{0:10} {'NONE':10}{node:10}{3:4} {'NONE':10}{0:10}{0:4}")
    lines.append(f"{4 if binary else 2:10}{len(WAVE):10}{1:10}{0.5:13.5E}{1 / 2048:13.5E}{0:13.5E}")
    lines += [f"{code:10}{0:5}{0:5}{0:5} {'NONE':20} {label:20}" for code, label in axes]
    text = "".join("".join(f"{value:13.5E}" for value in row) + "\n" for row in values.reshape(-1, 6))
    body = values.astype("<f8").tobytes() if binary else text.encode()
    return "\n".join([*lines, ""]).encode("cp1252") + body + b"    -1\n"
