"""Three steps of a static graph on two devices, with an all-reduce: two_devices.py FOLDER"""

import sys

import mscodec as ms

npu = ms.FakeRuntime(devices=2)
reporter = ms.Reporter(npu)
x = ms.Tensor((1024, 1024), ms.DataType.FLOAT16)

graphs = [npu.graph(device=device) for device in npu.devices]
for model, graph in enumerate(graphs):
    reporter.register_model(model, graph.device)
    with reporter.model_load(model, "two_layers"):
        for name in ("first", "second"):
            with reporter.launch(name, "MatMul", block_dim=24, inputs=[x, x], outputs=[x]):
                npu.launch(device=graph.device, stream=graph.streams[0], duration_ns=80_000)

world = npu.group(planes=2)
for step in range(1, 4):
    last_tasks = []
    for model, graph in enumerate(graphs):
        with reporter.step(model, step):
            last_tasks.append(graph.run()[-1])
    world.run("AllReduce", 1024 * 1024, after=last_tasks)
    npu.synchronize()

print(npu.save(sys.argv[1]))
