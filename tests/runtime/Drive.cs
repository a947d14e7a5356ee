// Drive.exe AXES MODEL SCRIPT OUT, as script.py describes them. With a fifth argument the ground is a callback's ramp.
using System;
using System.IO;
using Footwork;

static class Drive
{
    static void Main(string[] arguments)
    {
        var axes = (Axes)Enum.Parse(typeof(Axes), arguments[0]);
        using (var model = new Model(File.ReadAllBytes(arguments[1]), axes)) using (
            var script = new BinaryReader(
                File.OpenRead(arguments[2]))) using (var output = new BinaryWriter(File.Create(arguments[3])))
        {
            Func<double> next = script.ReadDouble;
            Action<double[]> write = values => Array.ForEach(values, output.Write);
            int frames = (int)next(), width = (int)next(), depth = (int)next();
            double cell = next(), x = next(), z = next(), heading = next();
            var heights = new float[depth, width];
            for (int index = 0; index < heights.Length; index++) heights[index / width, index % width] = (float)next();
            var ground = arguments.Length > 4 ? new Ground(model, (a, b) => (float)(0.2 * a + 0.1 * b))
                                              : new Ground(model, heights, cell);
            var hero = new Characters(model, 1, ground);
            var local = new LocalTransform[model.Joints.Length];
            var world = new WorldTransform[model.Joints.Length];
            hero.Reset(0, x, z, heading);
            for (int frame = 0; frame < frames; frame++)
            {
                var command = new Command { VelocityX = next(), VelocityZ = next(), FacingX = next(), FacingZ = next(),
                                            Gait = (Gait)next() };
                double seconds = next();
                hero.SetStyles(0, Array.ConvertAll(model.Styles, style => (float)next()));
                byte[] saved = hero.Save();
                hero.Step(0.03, new Command { VelocityX = 1 });
                hero.Restore(saved);
                hero.Step(seconds, command);
                if (frame % 500 == 0) GC.Collect();
                Root root = hero.Pose(0, local, world);
                write(new[] { root.X, root.Y, root.Z, root.Heading, root.Landed, root.Lifted, root.Left, root.Right });
                write(new[] { saved.Length, frame > 0 ? 0 : model.SelfTest(), 0, 0, 0, 0 });
                for (int joint = 0; joint < local.Length; joint++)
                {
                    WorldTransform w = world[joint];
                    LocalTransform l = local[joint];
                    write(new[] { w.X, w.Y, w.Z, w.QX, w.QY, w.QZ, w.QW, l.X, l.Y, l.Z, l.QX, l.QY, l.QZ, l.QW });
                }
            }
        }
    }
}
