// The font and colours of everything in a picture that is not data.
#pragma once

#include <QColor>

namespace fluxscope {

// The environment brings it.
inline constexpr const char* fontFamily = "Ubuntu";

struct Palette {
    QColor background;
    QColor land;
    QColor seaFloor;
    QColor noData;  // a sea with no floor on show: a grey that no colour map has
    QColor wall;
    QColor coast;
    QColor graticule;
    QColor text;
    QColor mutedText;
    QColor accent;
    QColor release;
    QColor uptake;
};

inline Palette paletteFor(bool dark) {
    if (dark)
        return {0x0d1117, 0x66665f, 0x47617c, 0x2a2d31, 0x222b36, 0xa3adb8,
                0x55626f, 0xe8edf2, 0x9aa7b4, 0xffc94d, 0xffa066, 0x7fd4ff};
    return {0xffffff, 0xebe6d8, 0xdbe5ef, 0xb9babc, 0x9c9a94, 0x3a424a,
            0xa3adb8, 0x161b22, 0x57606a, 0xd9480f, 0xf76707, 0x2b9bf4};
}

}  // namespace fluxscope
