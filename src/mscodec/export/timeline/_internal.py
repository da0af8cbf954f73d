"""What the other packages of mscodec may use of this one, besides its public names."""

from mscodec.export.timeline._layers import layer_names
