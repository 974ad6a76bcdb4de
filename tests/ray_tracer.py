"""Visibility by Embree's rays: no shadow map, and none of the renderer's light or camera code."""

import numpy as np
from embreex import mesh_construction, rtcore_scene


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _axes(forward):
    right = _unit(np.cross(forward, (0, 1, 0)))
    return right, np.cross(right, forward)


class RayTracer:
    def __init__(self, scene):
        self._embree, self._meshes = rtcore_scene.EmbreeScene(), []
        for batch in scene.batches:
            mesh, group = batch.part.mesh, batch.group
            corners = np.insert(mesh.vertices["position"], 3, 1, axis=1)[mesh.triangles]
            for row in batch.instances(*group.pose(0)[1:], 0.0):
                world = corners @ np.array([row["row0"], row["row1"], row["row2"]]).T
                mesh_construction.TriangleMesh(self._embree, world.astype("f4"))
                self._meshes.append(mesh)

    def distances(self, origins, directions):
        """To the first surface that is not clipped away; infinite if there is none."""
        hit = self._embree.run(origins.astype("f4"), directions.astype("f4"), output=1)
        distances = np.where(hit["geomID"] >= 0, hit["tfar"], np.inf)
        clear = np.zeros(len(origins), bool)
        for number, mesh in enumerate(self._meshes):
            if mesh.material.cutoff is not None:
                on = hit["geomID"] == number
                weights = np.stack([1 - hit["u"] - hit["v"], hit["u"], hit["v"]], 1)[on, :, None]
                uv = (mesh.vertices["uv"][mesh.triangles[hit["primID"][on]]] * weights).sum(1)
                alpha = mesh.material.texture.pixels[..., 3]
                rows, columns = (uv[:, ::-1].clip(0, 0.9999) * alpha.shape).astype(int).T
                clear[on] = alpha[rows, columns] < 255 * mesh.material.cutoff
        if clear.any():
            distances[clear] += 1e-3
            onward = origins[clear] + directions[clear] * distances[clear, None]
            distances[clear] += self.distances(onward, directions[clear])
        return distances

    def visibility(self, camera, light, size, rays=256):
        width, height = size
        forward = _unit(np.subtract(camera.target, camera.position))
        right, up = _axes(forward)
        pixel = 2 * np.tan(np.radians(camera.fov_degrees / 2)) / height
        y, x = (np.indices((height, width)).reshape(2, -1, 1) + 0.5) * pixel
        gaze = _unit(forward + (x - pixel * width / 2) * right - (y - pixel * height / 2) * up)
        eyes = np.tile(camera.position, (len(gaze), 1))
        distances = self.distances(eyes, gaze)
        seen = np.isfinite(distances)
        points = eyes[seen] + gaze[seen] * (distances[seen, None] - 1e-3)

        is_sun = light.kind == "sun"
        shine = _unit(
            np.array(light.direction if is_sun else np.subtract(light.target, light.position))
        )
        radius = np.tan(np.radians(light.angular_diameter_degrees / 2)) if is_sun else light.radius
        lit = np.zeros(len(points))
        for ray in range(rays):
            angle, (a, b) = 2.399963 * ray, _axes(shine)
            offset = radius * np.sqrt((ray + 0.5) / rays) * (np.cos(angle) * a + np.sin(angle) * b)
            toward = offset - shine + 0 * points if is_sun else light.position + offset - points
            lit += np.isinf(self.distances(points, _unit(toward)))
        result = np.ones(len(gaze), "f4")
        result[seen] = lit / rays
        return result.reshape(height, width)
