#include "app/window/figure/figure_forms.h"

#include <QComboBox>
#include <QFontDatabase>

#include "app/window/panels/panels.h"
#include "app/window/widgets/layouts.h"
#include "data/core/text.h"
#include "render/map/map_frame.h"
#include "render/scene/colour_map.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

using Numbers = std::vector<double>;
using Text = Binding<std::string>;

// Numbers with commas between them. What `take` refuses changes nothing.
template <class T>
Text asNumbers(const Binding<T>& binding, const std::function<Numbers(const T&)>& give,
               const std::function<std::optional<T>(const Numbers&)>& take) {
    return {[=](const Workspace& workspace) {
                std::vector<std::string> texts;
                std::ranges::transform(give(binding.get(workspace)), std::back_inserter(texts),
                                       [](double number) { return numberText(number, 7); });
                return join(texts);
            },
            [=](Workspace& workspace, const std::string& text) {
                const Numbers numbers = parseNumbers(join(split(text, ", "), ","));
                const bool isRead =
                    numbers.empty() == text.empty() &&
                    std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
                if (const std::optional<T> value = isRead ? take(numbers) : std::nullopt)
                    binding.set(workspace, *value);
            }};
}

// Empty for an absent value.
template <class T>
Text asOptional(const Binding<std::optional<T>>& binding, size_t count,
                const std::function<Numbers(const T&)>& give,
                const std::function<std::optional<T>(const Numbers&)>& take) {
    using Optional = std::optional<T>;
    return asNumbers<Optional>(
        binding, [=](const Optional& value) { return value ? give(*value) : Numbers(); },
        [=](const Numbers& numbers) -> std::optional<Optional> {
            const Optional value = numbers.size() == count ? take(numbers) : std::nullopt;
            return value || numbers.empty() ? std::make_optional(value) : std::nullopt;
        });
}

Text asText(const Binding<std::optional<double>>& binding, Range limits) {
    return asOptional<double>(
        binding, 1, [](double value) { return Numbers{value}; },
        [=](const Numbers& n) {
            return n[0] >= limits.low && n[0] <= limits.high ? std::optional(n[0]) : std::nullopt;
        });
}

// Empty for zero.
Text asText(const Binding<double>& binding, Range limits) {
    return asText(Binding<std::optional<double>>{[=](const Workspace& workspace) {
                                                     return binding.get(workspace) != 0
                                                                ? std::optional(binding.get(workspace))
                                                                : std::nullopt;
                                                 },
                                                 [=](Workspace& workspace, std::optional<double> value) {
                                                     binding.set(workspace, value.value_or(0));
                                                 }},
                  limits);
}

Text asText(const Binding<std::optional<Range>>& binding, double least = -INFINITY) {
    return asOptional<Range>(
        binding, 2, [](Range range) { return Numbers{range.low, range.high}; },
        [=](const Numbers& n) {
            return std::min(n[0], n[1]) >= least ? std::optional(Range{n[0], n[1]}) : std::nullopt;
        });
}

Text asText(const Binding<std::optional<GeoBox>>& binding) {
    return asOptional<GeoBox>(
        binding, 4, [](GeoBox box) { return Numbers{box.west, box.south, box.east, box.north}; },
        [](const Numbers& n) {
            const bool isBox = n[0] != n[2] && std::max(std::abs(n[0]), std::abs(n[2])) <= 360 &&
                               n[1] >= -90 && n[1] < n[3] && n[3] <= 90;
            return isBox ? boxFromText(std::format("{},{},{},{}", n[0], n[1], n[2], n[3])) : std::nullopt;
        });
}

Text asText(const Binding<Numbers>& binding) {
    return asNumbers<Numbers>(binding, std::identity(), [](const Numbers& n) {
        return n.size() <= 256 ? std::optional(n) : std::nullopt;
    });
}

// Binds members of the part of a workspace that `whole` refers to, as their own type or as a T.
template <class Whole>
struct Members {
    Whole whole;

    template <class T = void, class Member, class Owner>
    auto of(Member Owner::* member) const {
        return bound<std::conditional_t<std::is_void_v<T>, Member, T>>(
            [whole = whole, member](auto& workspace) -> auto& { return whole(workspace).*member; });
    }

    template <class Member, class Owner>
    auto within(Member Owner::* member) const {
        const auto part = [whole = whole, member](auto& workspace) -> auto& {
            return whole(workspace).*member;
        };
        return Members<decltype(part)>{part};
    }
};

auto panelAt(int index) {
    const auto whole = [index](auto& workspace) -> auto& { return workspace.page.panels[index]; };
    return Members<decltype(whole)>{whole};
}

void suggest(Form& form, const QString& label, const QString& placeholder, const Text& binding,
             const std::vector<std::string>& words) {
    QComboBox* box = form.suggested(label, placeholder, binding);
    for (const std::string& word : words) box->addItem(QString::fromStdString(word));
}

void addShading(Form& form, int index) {
    const auto shading = panelAt(index).within(&Panel::shading);
    form.heading("Colours");
    form.word("Colour map", colourMapNames(), "automatic", shading.of(&Shading::colourMap));
    form.text("Range", "low, high", asText(shading.of(&Shading::range)));
    form.text("Steps", "continuous", asText(shading.of<double>(&Shading::steps), {2, 64}));
    form.text("Levels", "or their edges", asText(shading.of(&Shading::levels)));
    form.text("Bar title", "the variable's", shading.of(&Shading::title));
    form.flag("Logarithmic", shading.of(&Shading::logarithmic));
    form.flag("Reversed", shading.of(&Shading::reversed));
    form.flag("Smooth", shading.of(&Shading::smooth));
}

void addMap(Form& form, Studio& studio, int index) {
    const Workspace& workspace = studio.document.workspace();
    const Panel& own = workspace.page.panels[index];
    const auto panel = panelAt(index);
    const auto look = panel.within(&Panel::map);
    const std::vector<std::string> names =
        variableNames(studio, own.analysis >= 0 ? workspace.analyses[own.analysis].source : own.source);
    QStringList sources;
    for (const SourceSpec& spec : workspace.sources) sources << sourceName(spec);
    if (own.analysis < 0 && sources.size() > 1) form.choice("Source", sources, panel.of(&Panel::source));
    // Another variable needs its own colours.
    Text variable = panel.of(&Panel::variable);
    variable.set = [index](Workspace& changed, const std::string& name) {
        Panel& edited = changed.page.panels[index];
        if (std::exchange(edited.variable, name) != name)
            edited.shading = {.steps = edited.shading.steps, .smooth = edited.shading.smooth};
    };
    suggest(form, "Variable", "the leading one", variable, names);
    form.text("Depth", "m; the top level", asText(panel.of(&Panel::depthM), {-1e5, 1e5}));
    form.heading("Map");
    suggest(form, "Projection", "automatic, or PROJ", look.of(&MapLook::projection), projectionPresets());
    form.text("Meridian", "of the centre", asText(look.of(&MapLook::centralLon), {-360, 360}));
    form.text("Parallel", "of the centre", asText(look.of(&MapLook::centralLat), {-90, 90}));
    form.text("Extent", "W, S, E, N", asText(look.of(&MapLook::extent)));
    form.choice("Land", {"Automatic", "Over the data", "Under the data", "None"},
                look.of<int>(&MapLook::land));
    form.flag("Graticule", look.of(&MapLook::graticule));
    addShading(form, index);
    form.heading("Over it");
    suggest(form, "Contours", "a variable", panel.of(&Panel::contours), names);
    form.text("Contour levels", "round ones", asText(panel.of(&Panel::contourLevels)));
    suggest(form, "Arrows east", "a variable", panel.of(&Panel::east), names);
    suggest(form, "Arrows north", "a variable", panel.of(&Panel::north), names);
    form.text("Arrow key", "a round value", asText(panel.of(&Panel::arrowKey), {0, INFINITY}));
    suggest(form, "Dots", "where this is positive", panel.of(&Panel::stipple), names);
    const auto regions = panel.of(&Panel::regions);
    form.text("Outlines", "regions, with ; between",
              {[=](const Workspace& of) { return join(regions.get(of), "; "); },
               [=](Workspace& of, const std::string& text) {
                   std::vector<std::string> each = split(text, ";");
                   for (std::string& one : each) one = std::string(trimmed(one));
                   regions.set(of, each);
               }});
}

void addPlot(Form& form, const Studio& studio, int index) {
    const auto panel = panelAt(index);
    const Workspace& workspace = studio.document.workspace();
    form.text("Across", "from, to; time in years", asText(panel.of(&Panel::xRange)));
    form.text("Up", "from, to", asText(panel.of(&Panel::yRange)));
    const int analysis = workspace.page.panels[index].analysis;
    const std::string operation = analysis < 0 ? "" : workspace.analyses[analysis].operation;
    if (!isOneOf(operation, {"section", "zonal", "hovmoller", "profile", "transport"})) return;
    form.choice("Depth scale", {"Linear", "Square root"}, panel.of<int>(&Panel::depthScale));
    if (isOneOf(operation, {"profile", "transport"})) return;
    addShading(form, index);
    const auto contours = panel.of(&Panel::contours);
    form.flag("Contour lines", {[=](const Workspace& of) { return !contours.get(of).empty(); },
                                [=](Workspace& of, bool on) { contours.set(of, on ? "value" : ""); }});
    form.text("Contour levels", "round ones", asText(panel.of(&Panel::contourLevels)));
}

}  // namespace

Form* makePageForm(Studio& studio) {
    static constexpr auto widths =
        std::to_array<std::pair<const char*, double>>({{"Nature, one column", 89},
                                                       {"Nature, two columns", 183},
                                                       {"AGU, one column", 95},
                                                       {"AGU, two columns", 190},
                                                       {"Copernicus, one column", 83},
                                                       {"Copernicus, two columns", 170},
                                                       {"Elsevier, one column", 90},
                                                       {"Elsevier, 1.5 columns", 140},
                                                       {"A slide", 320}});
    const auto whole = [](auto& workspace) -> auto& { return workspace.page; };
    const Members<decltype(whole)> page = {whole};
    auto* form = new Form(studio.document);
    form->heading("Page");
    QStringList names = {"Any width"};
    for (const auto& [name, mm] : widths) names << name;
    form->choice(
        "For", names,
        {[](const Workspace& of) {
             return static_cast<int>(
                 (std::ranges::find(widths, of.page.widthMm, [](const auto& each) { return each.second; }) -
                  widths.begin() + 1) %
                 (widths.size() + 1));
         },
         [](Workspace& of, int index) {
             if (index > 0)
                 of.page.widthMm = widths[index - 1].second, of.page.fontPt = of.page.widthMm > 300 ? 16 : 8;
         }});
    form->number("Width", {20, 600, Scale::Logarithmic, 0, " mm"}, page.of(&Page::widthMm));
    form->text("Height", "mm; as needed", asText(page.of(&Page::heightMm), {10, 2000}));
    form->number("Columns", {1, 6}, page.of<double>(&Page::columns));
    form->number("Font size", {4, 32, Scale::Logarithmic, 1, " pt"}, page.of(&Page::fontPt));
    std::vector<std::string> fonts;
    for (const QString& family : QFontDatabase::families(QFontDatabase::Latin))
        fonts.push_back(family.toStdString());
    form->word("Font", fonts, "the program's", page.of(&Page::font));
    form->number("Resolution", {50, 2400, Scale::Logarithmic, 0, " dpi"}, page.of(&Page::dpi));
    form->flag("Letters", page.of(&Page::letters));
    form->flag("Shared colour bars", page.of(&Page::sharedBars));
    form->flag("Dark", page.of(&Page::dark));
    form->flag("Transparent", page.of(&Page::transparent));
    return form;
}

Form* makePanelForm(Studio& studio, int index) {
    const auto panel = panelAt(index);
    const Panel::Kind kind = studio.document.workspace().page.panels[index].kind;
    auto* form = new Form(studio.document);
    form->heading("Panel");
    form->text("Title", "{} is its date", panel.of(&Panel::title));
    form->number("Span", {1, 6}, panel.of<double>(&Panel::span));
    if (kind != Panel::Kind::Map)
        form->text("Shape", "height over width", asText(panel.of(&Panel::aspect), {0.1, 10}));
    suggest(*form, "Time", "the timeline's", panel.of(&Panel::time), {"all"});
    if (kind == Panel::Kind::Map) addMap(*form, studio, index);
    if (kind == Panel::Kind::Plot) addPlot(*form, studio, index);
    const auto scene = panel.of(&Panel::scene);
    if (kind == Panel::Kind::View)
        form->flag(
            "Follow the window's view",
            {[=](const Workspace& of) { return !scene.get(of); },
             [=](Workspace& of, bool on) { scene.set(of, on ? std::nullopt : std::optional(of.scene)); }});
    return form;
}

Form* makeFilmForm(Studio& studio) {
    const auto whole = [](auto& workspace) -> auto& { return workspace.film; };
    const Members<decltype(whole)> film = {whole};
    auto* form = new Form(studio.document);
    form->choice("Of", {"The view", "The figure"}, film.of<int>(&Film::showsPage));
    form->text("Steps", "first, last; all of them", asText(film.of(&Film::steps), 0));
    form->number("Length", {0.1, 600, Scale::Logarithmic, 1, " s"}, film.of(&Film::seconds));
    form->number("Frames a second", {1, 60}, film.of(&Film::framesPerSecond));
    form->number("Width", {64, 7680, Scale::Logarithmic}, film.of<double>(&Film::width));
    form->number("Height", {64, 4320, Scale::Logarithmic}, film.of<double>(&Film::height));
    form->number("Orbit", {-720, 720, Scale::Even, 0, "°"}, film.of(&Film::orbitDegrees));
    form->flag("Blend between steps", film.of(&Film::interpolates));
    form->flag("Date stamp", film.of(&Film::dateStamp));
    return form;
}

}  // namespace fluxscope
