// Vertex layout and push constants of the viewer's UI.

// Matches egui::epaint::Vertex.
struct PanelVertex {
    vec2 position; // in points
    vec2 uv;
    uint colour; // premultiplied sRGB
};
BUFFER(PanelVertex, PanelVertex, 4);

struct PanelPush {
    PanelVertexRef vertices;
    UintRef indices;
    vec2 clip_per_point; // clip-space units per egui point
    uint has_straight_alpha; // 1 if the texture is not premultiplied
    uint padding;
};
