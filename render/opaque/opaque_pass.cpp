#include "render/opaque/opaque_pass.h"

#include <vtkActor.h>
#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkLogger.h>
#include <vtkNew.h>
#include <vtkOpenGLRenderWindow.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkTexture.h>
#include <vtkTypeInt32Array.h>
#include <vtkUnsignedCharArray.h>
#include <vtk_glad.h>

#include <cstring>
#include <format>
#include <map>

#include "data/device/array.h"

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace fluxscope {
namespace {

template <class VtkArray>
vtkNew<VtkArray> copied(const void* values, size_t tuples, int components) {
    vtkNew<VtkArray> array;
    array->SetNumberOfComponents(components);
    array->SetNumberOfTuples(static_cast<vtkIdType>(tuples));
    std::memcpy(array->GetPointer(0), values, tuples * components * sizeof(typename VtkArray::ValueType));
    return array;
}

vtkSmartPointer<vtkActor> actorOf(const Mesh& mesh) {
    vtkNew<vtkPoints> points;
    points->SetData(copied<vtkFloatArray>(mesh.points.data(), mesh.points.size(), 3));
    vtkNew<vtkCellArray> cells;
    cells->SetData(mesh.isLines ? 2 : 3,
                   copied<vtkTypeInt32Array>(mesh.corners.data(), mesh.corners.size(), 1));
    vtkNew<vtkPolyData> data;
    data->SetPoints(points);
    if (mesh.isLines) {
        data->SetLines(cells);
    } else {
        data->SetPolys(cells);
    }
    if (!mesh.texels.empty())
        data->GetPointData()->SetTCoords(copied<vtkFloatArray>(mesh.texels.data(), mesh.texels.size(), 2));
    if (!mesh.tints.empty())
        data->GetPointData()->SetScalars(
            copied<vtkUnsignedCharArray>(mesh.tints.data(), mesh.tints.size(), 3));
    vtkNew<vtkPolyDataMapper> mapper;
    mapper->SetInputData(data);
    const auto actor = vtkSmartPointer<vtkActor>::New();
    actor->SetMapper(mapper);
    actor->GetProperty()->LightingOff();
    actor->ForceOpaqueOn();  // VTK still discards the fragments of transparent texels
    return actor;
}

vtkSmartPointer<vtkTexture> textureOf(const QImage& image, bool blocky) {
    vtkNew<vtkImageData> data;
    data->SetDimensions(image.width(), image.height(), 1);
    data->GetPointData()->SetScalars(
        copied<vtkUnsignedCharArray>(image.constBits(), image.sizeInBytes() / 4, 4));
    const auto texture = vtkSmartPointer<vtkTexture>::New();
    texture->SetInputData(data);
    texture->SetInterpolate(!blocky);
    texture->SetWrap(blocky ? vtkTexture::ClampToEdge : vtkTexture::Repeat);
    return texture;
}

void aim(vtkCamera& camera, const OpaqueShot& shot) {
    const View& eye = shot.eye;
    const Vec3 target = eye.position + eye.forward;
    camera.SetPosition(eye.position.x, eye.position.y, eye.position.z);
    camera.SetFocalPoint(target.x, target.y, target.z);
    camera.SetViewUp(eye.up.x, eye.up.y, eye.up.z);
    camera.SetParallelProjection(!eye.perspective);
    const double halfHeight = eye.pixelSize * eye.height / 2.0;
    camera.SetParallelScale(halfHeight);
    camera.SetViewAngle(2 * std::atan(halfHeight) / radiansPerDegree);
    camera.SetClippingRange(shot.nearDepth, shot.farDepth);
}

}  // namespace

struct OpaquePass::State {
    struct Prop {
        vtkSmartPointer<vtkActor> actor;
        qint64 textureKey = 0;
    };

    void stage(const OpaqueShot& shot) {
        // A mesh stays on the card for as long as its maker keeps it.
        std::erase_if(props, [&](const auto& entry) {
            if (entry.first.expired()) renderer->RemoveActor(entry.second.actor);
            return entry.first.expired();
        });
        for (const auto& [mesh, prop] : props) prop.actor->VisibilityOff();
        for (const Drawable& drawable : shot.drawables) {
            if (drawable.mesh->corners.empty()) continue;
            Prop& prop = props[drawable.mesh];
            if (!prop.actor) renderer->AddActor(prop.actor = actorOf(*drawable.mesh));
            if (prop.textureKey != drawable.texture.cacheKey()) {
                prop.textureKey = drawable.texture.cacheKey();
                const auto twin = std::ranges::find_if(props, [&](const auto& other) {
                    return &other.second != &prop && other.second.textureKey == prop.textureKey;
                });
                prop.actor->SetTexture(twin != props.end()
                                           ? twin->second.actor->GetTexture()
                                           : textureOf(drawable.texture, drawable.blocky).Get());
            }
            prop.actor->VisibilityOn();
            prop.actor->GetProperty()->SetColor(drawable.colour.redF(), drawable.colour.greenF(),
                                                drawable.colour.blueF());
            prop.actor->GetProperty()->SetLineWidth(shot.lineWidth);
        }
    }

    vtkSmartPointer<vtkOpenGLRenderWindow> window;
    vtkNew<vtkRenderer> renderer;
    std::map<std::weak_ptr<const Mesh>, Prop, std::owner_less<>> props;
    OpaqueShot drawn;
    Array<uint32_t> colour;
    Array<float> zBuffer;
};

OpaquePass::OpaquePass() {
    // VTK tries X, EGL and OSMesa in turn, and reports each that is missing at length.
    vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
    vtkObject::GlobalWarningDisplayOff();
    state_ = std::make_unique<State>();
    state_->window = vtkOpenGLRenderWindow::SafeDownCast(vtkSmartPointer<vtkRenderWindow>::New());
    if (state_->window) {
        state_->window->SetOffScreenRendering(true);
        state_->window->SetMultiSamples(0);
        state_->window->Initialize();
    }
    if (!state_->window || !state_->window->GetInitialized()) {
        throw Error(
            "there is no OpenGL 3.2 to draw with",
            "install a graphics driver, or Mesa's software one (Debian: libegl-mesa0 and libgl1-mesa-dri)");
    }
    state_->window->AddRenderer(state_->renderer);
}

OpaquePass::~OpaquePass() = default;

void OpaquePass::warmUp(QSize size) {
    const Setting box;
    QImage texture(1, 1, QImage::Format_RGBA8888);
    texture.fill(Qt::black);
    draw({.drawables = {{std::make_shared<Mesh>(cageMesh(box))},
                        {.mesh = std::make_shared<Mesh>(sheetMesh(box, {0, 0, 1, 1}, 0, 0)),
                         .texture = texture,
                         .blocky = true}},
          .eye = {.position = {0, 0, 3},
                  .perspective = true,
                  .pixelSize = 1e-5F,
                  .width = size.width(),
                  .height = size.height()},
          .nearDepth = 1,
          .farDepth = 5,
          .smoothEdges = true});
}

Backdrop OpaquePass::draw(const OpaqueShot& shot) {
    State& state = *state_;
    const View& eye = shot.eye;
    if (shot != state.drawn) {
        state.drawn = shot;
        state.stage(shot);
        aim(*state.renderer->GetActiveCamera(), shot);
        state.renderer->SetBackground(shot.background.redF(), shot.background.greenF(),
                                      shot.background.blueF());
        state.window->SetMultiSamples(shot.smoothEdges ? 4 : 0);
        state.window->SetSize(eye.width, eye.height);
        state.window->Render();
        glGetError();  // VTK's start-up leaves a harmless one, which the reads below would report as theirs

        const size_t pixels = static_cast<size_t>(eye.width) * eye.height;
        vtkNew<vtkUnsignedCharArray> bytes;
        bytes->SetNumberOfComponents(4);
        bytes->SetArray(reinterpret_cast<unsigned char*>(state.colour.resize(pixels)),
                        4 * static_cast<vtkIdType>(pixels), 1);
        if (state.window->GetRGBACharPixelData(0, 0, eye.width - 1, eye.height - 1, true, bytes, 0) !=
                VTK_OK ||
            state.window->GetZbufferData(0, 0, eye.width - 1, eye.height - 1, state.zBuffer.resize(pixels)) !=
                VTK_OK) {
            state.drawn = {};
            throw Error(std::format("OpenGL could not draw {} x {} pixels", eye.width, eye.height),
                        "ask for a smaller picture");
        }
    }
    return {state.colour.data(), state.zBuffer.data(), shot.nearDepth, shot.farDepth};
}

}  // namespace fluxscope
