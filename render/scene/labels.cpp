#include "render/scene/labels.h"

#include <QLocale>
#include <QRegularExpression>
#include <array>
#include <cmath>

#include "data/align/time_means.h"
#include "data/units/carbon_flux.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

QString degreesLabel(double degrees, int decimals, const char* hemisphere) {
    const double size = std::abs(degrees);
    return (decimals < 0 ? QString::number(size, 'g', 7) : QString::number(size, 'f', decimals)) + "°" +
           hemisphere;
}

}  // namespace

QString raised(const QString& digits) {
    QString text;
    for (const QChar c : digits) text += c == '-' ? QChar(u'⁻') : QStringView(u"⁰¹²³⁴⁵⁶⁷⁸⁹")[c.digitValue()];
    return text;
}

QString typesetUnits(const std::string& units) {
    static const QRegularExpression celsius("^(deg(rees?)?[ _]?C(elsius)?|celsius)(?= |$)",
                                            QRegularExpression::CaseInsensitiveOption);
    // Digits after a unit's name are a power, except in 1e-3 and in formulas such as CO2.
    static const QRegularExpression power(R"((?<=[a-z])(?<!\de)(?:\^|\*\*)?(-?\d+))");
    QString text = QString::fromStdString(units).trimmed();
    const auto word = [](const char* name) {
        return QRegularExpression(QString(R"(\b%1s?(?![a-z]))").arg(name),
                                  QRegularExpression::CaseInsensitiveOption);
    };
    text.replace(celsius, "°C")
        .replace(word("centimet(er|re)"), "cm")
        .replace(word("met(er|re)"), "m")
        .replace(word("sec(ond)?"), "s")
        .replace(QRegularExpression(R"(\bu(?=atm|mol|g\b))"), "µ")
        .replace("CO2", "CO₂")
        .replace("1e-3", "10⁻³");
    for (auto match = power.match(text); match.hasMatch(); match = power.match(text))
        text.replace(match.capturedStart(), match.capturedLength(), raised(match.captured(1)));
    return text;
}

QString titleOf(const FieldInfo& field, size_t longestName) {
    // Some files hold a remark where the long name belongs.

    const bool isName =
        !field.longName.empty() && field.longName.size() <= longestName && !field.longName.ends_with('.');
    QString title = QString::fromStdString(isName ? field.longName : field.name).trimmed();
    if (isName && field.longName != field.name && title.size() > 1 && title[1].isLower())
        title[0] = title[0].toUpper();
    title.replace(" CO2", " CO₂").replace("pCO2", "pCO₂").replace("fCO2", "fCO₂");
    if (!field.units.empty() && field.units != "1") title += " (" + typesetUnits(field.units) + ")";
    return field.positive == Positive::Up && crossesTheSurface(field) ? title + ", positive into the air"
                                                                      : title;
}

QString columnTitle(const std::string& column) {
    static constexpr auto spellings =
        std::to_array<std::pair<const char*, const char*>>({{" TgC per yr ", " (Tg C/yr) "},
                                                            {" TgC ", " (Tg C) "},
                                                            {" km2 ", " (km²) "},
                                                            {" km3 ", " (km³) "},
                                                            {" km ", " (km) "},
                                                            {" arrival s ", " arrival (s) "},
                                                            {" depth m ", " depth (m) "},
                                                            {" shallowest m ", " shallowest (m) "},
                                                            {" step degrees ", " step (°) "},
                                                            {" Sv ", " (Sv) "},
                                                            {" cm per h ", " (cm/h) "},
                                                            {" mmol per m3 ", " (mmol/m³) "},
                                                            {" percent per yr ", " % per year "},
                                                            {" percent ", " (%) "},
                                                            {" pco2 ", " pCO₂ "},
                                                            {" fco2 ", " fCO₂ "},
                                                            {" xco2 ", " xCO₂ "},
                                                            {" ph ", " pH "},
                                                            {" sst ", " SST "},
                                                            {" dic ", " DIC "},
                                                            {" doc ", " DOC "},
                                                            {" cdom ", " CDOM "},
                                                            {" rmse ", " RMSE "},
                                                            {" mad ", " MAD "},
                                                            {" sql ", " SQL "},
                                                            {" sha256 ", " SHA-256 "},
                                                            {" rollup ", " roll-up "},
                                                            {" matchup ", " match-up "},
                                                            {" obs ", " observed "},
                                                            {" stat ", " statistics "},
                                                            {" annual ", " annual sums "},
                                                            {" utc ", " UTC "},
                                                            {" gC per m2 ", " (g C/m²) "},
                                                            {" fdr ", " FDR "},
                                                            {" mesaa ", " MeSAA-type pCO₂ "},
                                                            {" hovmoller ", " Hovmöller "},
                                                            {" var ", " variable "},
                                                            {" expr ", " formula "},
                                                            {" calc ", " calculator "}});
    // The value of a key may be a heading too, such as 2010-07 or US-CRT.
    if (!column.empty() && !std::islower(static_cast<unsigned char>(column[0])) &&
        column.find('_') == std::string::npos)
        return QString::fromStdString(column);
    QString title = " " + QString::fromStdString(column).replace('_', ' ').replace('-', ' ') + " ";
    for (const auto& [from, to] : spellings) title.replace(from, to);
    title = title.trimmed();
    const bool keepsCase = title.size() < 2 || !title[1].isLower();
    return keepsCase ? title : title.left(1).toUpper() + title.mid(1);
}

QString numberLabel(double value, int significantDigits) {
    return QString::number(value + 0.0, 'g', significantDigits).replace('-', u'−');
}

QString longitudeLabel(double degrees, int decimals) {
    const double lon = wrapLongitude(degrees);
    return degreesLabel(lon, decimals, lon == 0 || lon == -180 ? "" : lon > 0 ? "E" : "W");
}

QString latitudeLabel(double degrees, int decimals) {
    return degreesLabel(degrees, decimals, degrees == 0 ? "" : degrees > 0 ? "N" : "S");
}

QString levelLabel(const FieldInfo& field, std::optional<double> depthM) {
    if (field.levelCount() < 2) return {};
    const double metres = depthM.value_or(field.depth->depthsM[0]);
    if (!depthM && field.terrainLevels > 0) return "the top level";
    return numberLabel(std::abs(metres), std::abs(metres) < 1e4 ? 4 : 6) +
           (metres < 0 ? " m above the sea" : " m");
}

QString dateLabel(const TimeAxis& axis, double step) {
    if (!axis.hasEpoch) return "Day " + numberLabel(secondsAt(axis, step) / secondsPerDay, 6);
    const std::vector<TimeStep>& steps = axis.steps;
    const double spacing = steps.size() > 1
                               ? (steps.back().instant - steps.front().instant) / (steps.size() - 1)
                               : steps.front().durationSeconds();
    const QString iso = QString::fromStdString(isoTime(axis.calendar, secondsAt(axis, step)));
    QString day = iso.section('T', 0, 0);
    if (spacing > 27 * secondsPerDay) return day.chopped(3);
    if (steps.size() == 1 && spacing == secondsPerDay) return day;
    return spacing > 2 * secondsPerDay ? day : day + " " + iso.section('T', 1).left(5);
}

QString dateLabel(const FieldInfo& field, double step) {
    const TimeAxis& axis = *field.time;
    if (axis.steps.size() == 1) return spanLabel(field, {0, 1});
    if (!repeatsYearly(field)) return dateLabel(axis, step);
    const double nearest = axis.steps.size() <= 12 ? std::round(step) : step;
    const Date date = toDate(axis.calendar, secondsAt(axis, nearest));
    if (axis.steps.size() == 4) return QString("DJFMAMJJASONDJ").mid(date.month - 1, 3);
    const QString month = QLocale::c().monthName(date.month);
    return axis.steps.size() <= 12 ? month : QString::number(date.day) + " " + month;
}

QString spanLabel(const FieldInfo& field, StepRange steps) {
    const TimeAxis& axis = *field.time;
    const int last = steps.first + steps.count - 1;
    if (repeatsYearly(field) && field.stepCount() > 1)
        return steps.count == field.stepCount()
                   ? "Mean year"
                   : dateLabel(field, steps.first) + (steps.count > 1 ? " to " + dateLabel(field, last) : "");
    const Interval span = {axis.steps[steps.first].begin, axis.steps[last].end};
    if (steps.count == 1 && span.end - span.begin < 32 * secondsPerDay) return dateLabel(axis, steps.first);
    const double begin = toMonths(axis.calendar, span.begin) / 12,
                 end = toMonths(axis.calendar, span.end) / 12;
    if (axis.hasEpoch && std::abs(begin - std::round(begin)) + std::abs(end - std::round(end)) < 1e-6)
        return QString::number(qRound(begin)) +
               (end - begin > 1.5 ? "–" + QString::number(qRound(end) - 1) : "");
    // One long step is named by its ends.
    const TimeAxis ends = {axis.calendar, {{span.begin}, {span.end - 1}}, axis.hasEpoch};
    return steps.count == 1 ? dateLabel(ends, 0) + " to " + dateLabel(ends, 1)
                            : dateLabel(axis, steps.first) + " to " + dateLabel(axis, last);
}

double graticuleSpacing(double span, int count) {
    for (const double spacing :
         {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1., 2., 5., 10., 15.}) {
        if (span / spacing <= count) return spacing;
    }
    return 30;
}

std::vector<double> roundTicks(Range range, int count) {
    const double rough = (range.high - range.low) / count;
    if (!(rough > 0) || !std::isfinite(rough)) return {};
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double lead = rough / decade;
    const double step = decade * (lead < 1.5 ? 1 : lead < 3.2 ? 2 : lead < 7 ? 5 : 10);
    std::vector<double> ticks;
    const double first = std::ceil(range.low / step - 1e-9);
    for (int n = 0; n <= 2 * count && (first + n) * step <= range.high + 1e-9 * step; ++n)
        ticks.push_back((first + n) * step);
    return ticks;
}

}  // namespace fluxscope
