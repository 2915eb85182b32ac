"""Has result layers load with the extension's styles, and where they hide nothing."""

from __future__ import annotations

from itertools import takewhile
from pathlib import Path

from qgis.core import (
    QgsLayerTree, QgsLayerTreeLayer, QgsLayerTreeNode, QgsMapLayer, QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface, QgsProject, QgsRuleBasedRenderer, QgsVectorLayer,
    QgsWkbTypes)
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtXml import QDomDocument

from .job import Job

# A style file that starts otherwise is the user's own.
STYLE_MARK = "<!-- geoprof -->\n"


def holds_points(node: QgsLayerTreeNode) -> bool:
    return (isinstance(node, QgsLayerTreeLayer) and isinstance(node.layer(), QgsVectorLayer)
            and node.layer().geometryType() == QgsWkbTypes.GeometryType.PointGeometry)


def move_beneath_points(root: QgsLayerTree, layer_id: str) -> None:
    """Past the points that follow it, but not past anything else that shows, such as a base map."""
    node = root.findLayer(layer_id)
    if node is None:
        return
    group = node.parent()
    siblings = group.children()
    passed = list(takewhile(lambda other: holds_points(other) or not other.isVisible(),
                            siblings[siblings.index(node) + 1:]))
    if passed:
        group.insertChildNode(siblings.index(passed[-1]) + 1, node.clone())
        group.removeChildNode(node)


def drop_unused_rules(layer: QgsVectorLayer) -> None:
    """A style serves any levels and ranks, but the legend should show only those that occur."""
    used = QgsRuleBasedRenderer.Rule(None)
    for rule in layer.renderer().rootRule().children():
        if any(True for _ in layer.getFeatures(rule.filterExpression())):
            used.appendChild(rule.clone())
    renderer = QgsRuleBasedRenderer(used)
    layer.renderer().copyRendererData(renderer)
    layer.setRenderer(renderer)


class Styler(QgsProcessingLayerPostProcessorInterface):
    # QGIS calls a styler after the run, and does not keep its Python half alive until then.
    waiting: list[Styler] = []

    def __init__(self, qml: str, shown: bool):
        super().__init__()
        self.qml = qml
        self.shown = shown
        self.waiting.append(self)

    def postProcessLayer(self, layer: QgsMapLayer, context: QgsProcessingContext,
                         _feedback: object) -> None:
        document = QDomDocument()
        document.setContent(self.qml)
        layer.importNamedStyle(document)
        if isinstance(layer.renderer(), QgsRuleBasedRenderer):
            drop_unused_rules(layer)
        layer.triggerRepaint()
        root, layer_id = (context.project() or QgsProject.instance()).layerTreeRoot(), layer.id()
        node = root.findLayer(layer_id)
        if node is not None:
            node.setItemVisibilityChecked(self.shown)
            node.setExpanded(self.shown)
            if not holds_points(node):
                # Later, when the run's other layers have been loaded too.
                QTimer.singleShot(0, lambda: move_beneath_points(root, layer_id))
        self.waiting.remove(self)


def will_load(job: Job, name: str) -> bool:
    return bool(job.context.willLoadLayerOnCompletion(job.results.get(name, "")))


def publish(job: Job, name: str, destination: str, style: str, shown: bool = True) -> None:
    """Returns a written layer. A file gets its style beside it, to open styled another day too."""
    job.results[name] = destination
    qml = job.database.value("SELECT geoprof_qgis_style(%(style)s)", style=style)
    if will_load(job, name):
        job.context.layerToLoadOnCompletionDetails(destination).setPostProcessor(Styler(qml, shown))
    if Path(destination).is_absolute() and Path(destination).is_file():
        beside = Path(destination).with_suffix(".qml")
        if not beside.exists() or beside.read_bytes().startswith(STYLE_MARK.encode()):
            beside.write_bytes((STYLE_MARK + qml).encode())
