// Checks.exe MODEL CHECK: what Footwork.cs does with a game's mistakes, and how it finds an engine's bones.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Footwork;

static class Checks
{
    static Model model;
    static readonly Command Ahead = new Command { VelocityZ = 1.3 };

    static void Main(string[] arguments)
    {
        model = new Model(File.ReadAllBytes(arguments[0]), Axes.Unity);
        typeof(Checks).GetMethod(arguments[1]).Invoke(null, arguments.Skip(2).ToArray());
    }

    static void Assert(bool holds, object what)
    {
        if (!holds) throw new Exception("failed: " + what);
    }

    static Exception Thrown(Action call)
    {
        try
        {
            call();
        }
        catch (Exception error)
        {
            return error;
        }
        return null;
    }

    static double[] Walked(Characters hero, Command command)
    {
        var world = new WorldTransform[model.Joints.Length];
        for (int frame = 0; frame < 120; frame++) hero.Step(1 / 60.0, command);
        hero.Pose(0, null, world);
        return world.SelectMany(joint => new[] { joint.X, joint.Y, joint.Z }).ToArray();
    }

    static bool Near(double[] ours, double[] theirs)
    {
        return ours.Zip(theirs, (a, b) => a - b).All(miss => Math.Abs(miss) < 1e-3);
    }

    public static void holes()
    {
        Func<float, double[]> on = beyond =>
            Walked(new Characters(model, 1, new Ground(model, (x, z) => z > 1 ? beyond : 7)), Ahead);
        double[] whole = on(7);
        Assert(whole[1] > 7.5 && whole[2] > 1.5, "it walks");
        foreach (float bad in new[] { float.NaN, float.PositiveInfinity, float.NegativeInfinity })
            Assert(Near(on(bad), whole), bad);
    }

    public static void errors()
    {
        Errors(height => new Ground(model, (x, z) => height()));
        Errors(height => new Ground(model, (x, y, z, reach) => new Hit { Height = height() }));
    }

    static void Errors(Func<Func<float>, Ground> ground)
    {
        Exception error = null;
        int thrown = 0;
        Func<float> failing = () =>
        {
            if (error == null) return 7;
            thrown++;
            throw error;
        };
        var hero = new Characters(model, 1, ground(failing));
        var holed = new Characters(model, 1, ground(() => error == null ? 7 : float.NaN));
        error = new IOException("no ray");
        for (int time = 0; time < 20; time++)
        {
            Assert(Thrown(() => hero.Step(0.1, Ahead)) == error, "the caller gets the callback's exception");
            holed.Step(0.1, Ahead);
        }
        error = null;
        Assert(thrown == 20 && Near(Walked(hero, Ahead), Walked(holed, Ahead)), "each step was finished");
    }

    public static void defaults()
    {
        var unfaced = new Command { VelocityZ = 1.3, FacingX = double.NaN, FacingZ = double.NaN };
        Assert(Near(Walked(new Characters(model), unfaced), Walked(new Characters(model), Ahead)), "a facing of NaN");
    }

    public static void arguments()
    {
        var hero = new Characters(model);
        byte[] saved = hero.Save();
        var calls = new List<Action> {
            () => hero.Step(0.1, null),
            () => hero.Step(0.1),
            () => hero.Step(-0.1, Ahead),
            () => hero.Step(0.1, new Command { Gait = (Gait)6 }),
            () => hero.Step(0.1, new Command { FacingX = double.PositiveInfinity }),
            () => hero.SetStyles(0, Array.ConvertAll(model.Styles, style => -1f)),
            () => hero.Restore(null),
            () => hero.SetAction(0, "Throw"),
            () => hero.SetDetail(0, (Detail)2),
            () => hero.Pose(1, null),
            () => hero.Pose(0, new LocalTransform[1]),
            () => new Ground(model, (Func<double, double, float>)null),
            () => new Model(null, Axes.Gltf),
        };
        foreach (double bad in new[] { double.NaN, double.PositiveInfinity })
        {
            calls.Add(() => hero.Step(bad, Ahead));
            calls.Add(() => hero.Step(0.1, new Command { VelocityX = bad }));
            calls.Add(() => hero.Reset(0, bad, 0, 0));
            calls.Add(() => hero.SetLook(0, 0, bad, 0));
            calls.Add(() => hero.Reset(0, new Body(0, bad, 0, 0)));
            calls.Add(() => hero.SetBody(0, new Body(0, 0, 0, 0) { CarriedTurn = bad }));
            calls.Add(() => hero.SetRoot(0, 0, 0, bad));
            calls.Add(() => hero.SetRoot(0, 0, 0, 0, bad, 0));
            calls.Add(() => hero.SetStyles(0, Array.ConvertAll(model.Styles, style => (float)bad)));
            calls.Add(() => new Ground(model, new float[2, 2], bad));
        }
        foreach (Action call in calls) Assert(Thrown(call) is ArgumentException, calls.IndexOf(call));
        Assert(hero.Save().SequenceEqual(saved), "nothing changed");
    }

    /// <summary>The file has a line for each node: its name, a tab, and its children. The last is the scene.</summary>
    public static void bones(string file)
    {
        string[][] nodes = File.ReadAllLines(file).Select(line => line.Split('\t')).ToArray();
        int[] found =
            model.FindBones(nodes.Length - 1, node => nodes[node][0], node => nodes[node].Skip(1).Select(int.Parse));
        Console.WriteLine(string.Join(" ", found));
    }
}
